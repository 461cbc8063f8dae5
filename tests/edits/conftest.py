import pytest

from tests.turns.support import Turns


@pytest.fixture
def turns(workbench, project):
    return Turns(workbench, project)


@pytest.fixture
def undo(workbench):
    return lambda **arguments: workbench.call("undo", {"apply": True, **arguments})
