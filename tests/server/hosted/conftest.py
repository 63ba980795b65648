import threading

import pytest


@pytest.fixture
def hold():
    """For a `Say` that stops in mid-reply."""
    yield (event := threading.Event())
    event.set()
