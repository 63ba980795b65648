import threading

import pytest
from support.l2m import L2mServer


@pytest.fixture
def l2m(project):
    """The project's workflow server. The user has set up no model."""
    del project.env["HANDRAIL_MODEL"], project.env["HANDRAIL_BASE_URL"]
    with L2mServer() as server:
        server.serve(project)
        yield server


@pytest.fixture
def hold():
    event = threading.Event()
    yield event
    event.set()
