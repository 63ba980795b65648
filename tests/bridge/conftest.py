import pytest
from support.editor_bridge import EditorCommand, StandIn


@pytest.fixture
def editor(project):
    return EditorCommand(project)


@pytest.fixture
def open_window(project):
    opened = []

    def make(*folders, **fields):
        opened.append(StandIn(project.env, *folders, **fields))
        return opened[-1]

    yield make
    for window in opened:
        window.close()


@pytest.fixture
def window(project, open_window):
    return open_window(project.root)
