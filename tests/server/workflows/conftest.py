import pytest
from support.stations import Stations


@pytest.fixture
def stations():
    with Stations() as made:
        yield made
