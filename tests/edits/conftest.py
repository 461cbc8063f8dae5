import pytest

from tests.turns.support import Turns


@pytest.fixture
def turns(workbench, project):
    return Turns(workbench, project)
