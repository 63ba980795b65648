import pytest
from support.linking import Linked


@pytest.fixture
def linked(project, org):
    return Linked(project, org)
