import pytest
from support.fuzzing import fuzz


@pytest.mark.timeout(900)
def test_no_input_makes_the_server_fail(request, tmp_path):
    is_postgres = request.config.getoption("--server-database") == "postgres"
    fuzz(tmp_path, request.getfixturevalue("postgres") if is_postgres else None, "quick")
