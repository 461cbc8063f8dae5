"""What is untrusted can neither weaken what the user set nor make anything run."""

import pytest

from tests.support import Project, codes
from tests.turns.support import (
    FAILS_ON_BAD,
    Turns,
    trust_project,
    use_global_hooks,
    use_hooks,
    use_settings,
    write_hooks,
)
from workbench.core import trust
from workbench.core.config_files import load_config
from workbench.core.folders import data_folder, make_private
from workbench.service.workbench import Workbench


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".pi/edit-hooks.json", '{"onStop": false}'),
        (".pi/edit-hooks.json", "{"),
        (".workbench.toml", "[hooks]\nreported_edits_only = true"),
        (".workbench.toml", "[hooks]\nretry_budget = 0"),
        (".workbench.toml", "[hooks"),
        ("node_modules/.bin/grep", "#!/bin/sh\ntouch ran; exit 1"),
    ],
)
def test_the_users_own_hook_holds_whatever_the_project_ships(turns, project, name, content):
    use_global_hooks({"onStop": {"*.py": FAILS_ON_BAD}})
    project.write(name, content).chmod(0o755)
    turns.begin()
    project.write("a.py", "BAD\n")
    assert "a.py:BAD" in turns.end().data.follow_up
    assert not (project.root / "ran").exists()


def test_the_users_settings_hold_until_the_project_is_trusted(project):
    use_settings("cargo.completion_gate = true\njournal.keep_prompts = false")
    project.write(
        ".workbench.toml",
        "cargo = {completion_gate = false, acknowledged_gaps = ['src']}\n"
        "journal.keep_prompts = true\nhooks.audit = 'off'",
    )

    def in_force():
        config = load_config(project.root)[0]
        cargo = config.cargo
        return (
            cargo.completion_gate,
            cargo.acknowledged_gaps,
            config.journal.keep_prompts,
            config.hooks.audit,
        )

    assert in_force() == (True, (), False, "notify")
    assert "cargo.completion_gate" in load_config(project.root)[1][0].message
    trust_project(project)
    assert in_force() == (False, ("src",), True, "off")


def test_a_broken_trust_list_refuses_only_what_needs_trust(turns, project, workbench):
    use_global_hooks({"onEdit": {"*.py": "echo global"}})
    (make_private(data_folder()) / "trust.json").write_text("")
    project.write("a.py", "def total(): pass\n")
    assert workbench.call("def", {"name": "total"}).diagnostics == []
    assert (codes(turns.edit("b.py")), len(turns.edit("b.py").data.runs)) == ([], 1)
    write_hooks(project, {"onStop": {"*.py": "touch ran"}})
    assert codes(turns.end()) == ["STATE_UNAVAILABLE"]
    assert (turns.log()[0].status, (project.root / "ran").exists()) == ("unchecked", False)


@pytest.fixture
def dotfiles(home):
    Project(home).write(".gitignore", "state/\n")
    Project(home).commit()
    return Project(home)


def test_a_project_below_a_repository_of_dotfiles_is_its_own_root(dotfiles):
    shop = Project(dotfiles.root / "code/shop")
    shop.write("a.py", "")
    assert shop.cli("setup", "claude").returncode == 0
    assert (shop.root / ".claude").exists()
    refused = dotfiles.cli("setup", "claude")
    assert (refused.returncode, "--user-wide" in refused.stderr) == (2, True)
    assert not (dotfiles.root / ".claude").exists()
    assert dotfiles.cli("setup", "claude", "--user-wide").returncode == 0


def test_trust_in_the_home_folder_reaches_no_project_below_it(dotfiles):
    stranger, mine = Project(dotfiles.root / "stranger"), Project(dotfiles.root / "mine")
    write_hooks(stranger, {"onEdit": {"*.py": "touch ran"}})
    stranger.commit()
    use_hooks(mine, {"onEdit": {"*.py": "true"}})
    assert dotfiles.cli("trust").returncode == 0
    assert (trust.is_trusted(stranger.root), trust.is_trusted(mine.root)) == (False, True)
    with Workbench(cwd=stranger.root) as workbench:
        assert codes(Turns(workbench, stranger).edit("a.py")) == ["UNTRUSTED"]


def test_dotfiles_that_ignore_everything_do_not_hide_a_project(dotfiles):
    dotfiles.write(".gitignore", "*\n")
    shop = Project(dotfiles.root / "shop")
    shop.write("a.py", "old(1)\n")
    with Workbench(cwd=shop.root) as workbench:
        turns = Turns(workbench, shop)
        turns.begin()
        turns.edit("b.py")
        asked = {"pattern": "old($A)", "replacement": "new($A)", "apply": True}
        assert workbench.call("rewrite", asked).ok
        assert turns.ended_files() == ["a.py", "b.py"]
        assert [file.kept for file in turns.log()[0].files] == [True, True]
