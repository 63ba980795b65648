import threading

import pytest
from support.linking import Linked


@pytest.fixture
def linked(project, org):
    return Linked(project, org)


@pytest.fixture
def hold():
    """Keeps a scripted reply open until it is set."""
    event = threading.Event()
    yield event
    event.set()
