import pytest

from tests.hook.payloads import HOOKS, InProcessHost
from tests.turns.support import Turns, use_hooks


@pytest.fixture
def host(project):
    use_hooks(project, HOOKS)
    project.commit()
    return InProcessHost(project)


@pytest.fixture
def log(workbench, project):
    return Turns(workbench, project).log
