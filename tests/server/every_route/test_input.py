import pytest
from support.fuzzing import fuzz


@pytest.mark.timeout(900)
def test_no_input_makes_the_server_fail(server_database, tmp_path):
    fuzz(tmp_path, server_database, "quick")
