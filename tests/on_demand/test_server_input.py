import pytest
from support.fuzzing import fuzz

pytestmark = [pytest.mark.on_demand, pytest.mark.timeout(3600)]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_no_input_makes_the_server_fail(database, postgres, tmp_path):
    fuzz(tmp_path, postgres if database == "postgres" else None, "long")
