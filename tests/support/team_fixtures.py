"""The fixtures of the team server. Its libraries are imported only when one is used."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--server-database", choices=["sqlite", "postgres"], default="sqlite")


def pytest_collection_modifyitems(config, items):
    """The second run leaves out the tests that would do just what they did in the first."""
    if config.getoption("--server-database") == "postgres":
        same = [item for item in items if "server_database" not in item.fixturenames]
        items[:] = [item for item in items if "server_database" in item.fixturenames]
        config.hook.pytest_deselected(items=same)


@pytest.fixture(scope="session")
def server_database(request):
    """The Postgres in which servers get their databases, or None for SQLite."""
    is_postgres = request.config.getoption("--server-database") == "postgres"
    return request.getfixturevalue("postgres") if is_postgres else None


@pytest.fixture(scope="session")
def postgres():
    from support.postgres import Postgres

    made = Postgres()
    yield made
    made.close()


@pytest.fixture(scope="session")
def clamd(tmp_path_factory):
    from support.clamd import Clamd

    made = Clamd(tmp_path_factory.mktemp("clamd"))
    yield made
    made.stop()


@pytest.fixture(scope="session")
def start_team(server_database, tmp_path_factory):
    """`with start_team(**options) as team`: a server of its own, on a new database."""
    from handrail.server.portal.built import portal_files
    from support.team import Team

    portal_files()  # builds it here, where npm has the user's settings

    def start(**options):
        if server_database:
            options.setdefault("database", server_database.new_database())
        return Team(tmp_path_factory.mktemp("team"), **options)

    return start


@pytest.fixture(scope="session")
def team(start_team):
    """Shared by all tests of a worker, so each makes an organization of its own."""
    with start_team() as made:
        yield made


@pytest.fixture(scope="session")
def hasty_team(start_team):
    """Like `team`, with limits that a test can reach."""
    with start_team(editor_wait=4, turn_steps=2, command_seconds=0.5) as made:
        yield made


@pytest.fixture
def org(team):
    return team.organization()


@pytest.fixture(scope="session")
def _two_nodes(postgres, tmp_path_factory):
    from support.cluster import Cluster

    made = Cluster(tmp_path_factory.mktemp("cluster"), postgres.new_database())
    yield made
    made.close()


@pytest.fixture
def cluster(_two_nodes):
    """Shared by the tests of a worker. A node that one of them killed is started again."""
    _two_nodes.revive()
    return _two_nodes
