import json

import pytest

from tests.hosts.scripted_model import ScriptedModel
from tests.support import Project

HOOKS = {
    "onEdit": {"*.py": "wc -l < {file} | sed 's/ //g; s/^/lines=/'"},
    "onStop": {"*.py": "! grep -h TODO {files} | sed 's/.*TODO/unfinished/' | grep ."},
}


@pytest.fixture
def project(tmp_path):
    root = tmp_path.resolve() / "my café"
    root.mkdir()
    return Project(root)


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def connect(project, home, model):
    """A host, set up in a project whose stop hook fails on a TODO."""

    def start(kind, hooks=HOOKS, trusted=True):
        project.write("shop.py", "def total(items):\n    return sum(items)\n")
        project.write(".pi/edit-hooks.json", json.dumps(hooks))
        assert project.cli("setup", kind.name).returncode == 0
        project.commit()
        if trusted:
            assert project.cli("trust").returncode == 0
        return kind(project, home, model)

    return start
