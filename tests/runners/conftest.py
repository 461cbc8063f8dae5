import pytest

from tests.turns.support import Turns


@pytest.fixture
def installed_plugins(plain_runners, monkeypatch):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")


@pytest.fixture
def turns(project, workbench):
    return Turns(workbench, project)
