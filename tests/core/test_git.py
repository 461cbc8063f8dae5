import pytest

from workbench.core.cancel import CancelToken
from workbench.core.git import Git

pytestmark = pytest.mark.needs("git")


def test_settings_from_the_environment_hold_and_ours_win(project, monkeypatch):
    project.commit()
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for number, key in enumerate(("safe.directory", "core.fsmonitor")):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", "theirs")
    git = Git(project.root, CancelToken())
    assert git.output("config", "safe.directory") == b"theirs\n"
    assert git.output("config", "core.fsmonitor") == b"false\n"
