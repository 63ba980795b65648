import pytest
from support.abilities import HostedAgent, Searx


@pytest.fixture(scope="session")
def searx():
    with Searx() as made:
        yield made


@pytest.fixture(scope="session")
def equipped(start_team, clamd, searx):
    small = {"workspace_mib": 8, "command_memory_mib": 128, "routine_seconds": 2, "scan_seconds": 5}
    key = "the key of this server, for tests alone"
    with start_team(clamd=clamd.address, search_url=searx.url, key=key, **small) as made:
        yield made


@pytest.fixture
def org(equipped):
    return equipped.organization()


@pytest.fixture
def agent(org, model):
    return HostedAgent(org, model)
