import threading

import pytest


@pytest.fixture
def hold():
    """Keeps a scripted reply open until it is set, or the test ends."""
    yield (event := threading.Event())
    event.set()
