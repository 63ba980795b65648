import socket
import threading

import pytest
from hypothesis import settings
from support.project import Project
from support.scripted_model import ScriptedModel

from handrail.models.providers import LOCAL_SERVERS

pytest_plugins = ["support.team_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The usual run leaves out what needs a server that only root can install."""
    for item in items:
        for server in {"postgres", "clamd"}.intersection(item.fixturenames):
            item.add_marker(server)


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture
def project(tmp_path, model):
    made = Project(tmp_path.resolve(), model)
    with socket.socket() as reserved:  # local model servers are looked for at a port that refuses
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        made.env.update(dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS], url))
        yield made
        made.close()


@pytest.fixture
def hold():
    """Keeps a scripted reply open until it is set, or the test ends."""
    yield (event := threading.Event())
    event.set()
