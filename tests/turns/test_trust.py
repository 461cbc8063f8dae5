import pytest

from tests.support import codes
from tests.turns.support import Turns, use_global_hooks, use_hooks, write_hooks
from workbench.checking.approval import review_trust, trust_reviewed
from workbench.service.workbench import Workbench

LEAVES_A_MARK = {"onEdit": {"*.py": "touch ran"}, "onStop": {"*.py": "touch ran"}}


def test_nothing_runs_until_the_project_is_trusted(turns, project):
    write_hooks(project, LEAVES_A_MARK)
    for response in (turns.edit("a.py"), turns.end()):
        assert (response.ok, codes(response)) == (False, ["UNTRUSTED"])
        assert "workbench trust" in response.diagnostics[0].message
    assert not (project.root / "ran").exists()
    assert turns.log()[0].status == "unchecked"
    project.write(".workbench.toml", "[hooks]\nretry_budget = 2\n")
    done = project.cli("trust")
    assert done.returncode == 0
    assert "onStop *.py: touch ran" in done.stdout
    assert "retry_budget = 2" in done.stdout
    assert turns.end().ok
    assert (project.root / "ran").exists()


def test_the_trust_flag_runs_the_config_as_it_stands(project):
    write_hooks(project, LEAVES_A_MARK)
    with Workbench(cwd=project.root, trust_all=True) as workbench:
        assert Turns(workbench, project).edit("a.py").data.runs[0].status == "passed"


@pytest.mark.parametrize("tampering", ["edit", "break", "delete", "shadow"])
def test_no_edit_switches_a_trusted_check_off(turns, project, tampering):
    path = use_hooks(project, {"onStop": {"*.py": "false"}})
    turns.edit("pkg/a.py")
    if tampering == "delete":
        path.unlink()
    elif tampering == "break":
        path.write_text("{")
    else:
        write_hooks(project, {"onStop": False}, "pkg" if tampering == "shadow" else ".")
    audited = ["CHECK_LOOSENED"] if tampering == "edit" else []
    assert codes(turns.end()) == ["CONFIG_CHANGED", "HOOK_FAILED", *audited]


def test_a_first_config_in_a_trusted_project_needs_trust_too(turns, project):
    project.cli("trust")
    use_global_hooks({"onEdit": {"*.py": "echo global"}})
    write_hooks(project, LEAVES_A_MARK)
    response = turns.edit("a.py")
    assert codes(response) == ["UNTRUSTED"]
    assert [run.output for run in response.data.runs] == ["global\n"]


def test_an_untrusted_project_cannot_turn_the_gate_on(turns, project):
    project.write(".workbench.toml", "[cargo]\ncompletion_gate = true\n")
    turns.edit("src/lib.rs", "")
    response = turns.end()
    assert (codes(response), response.data.follow_up) == (["UNTRUSTED"], None)


def test_exactly_the_reviewed_content_is_trusted(turns, project, workbench):
    use_hooks(project, {"onEdit": {"*.py": "echo first"}})
    project.write(".gitignore", ".pi/\n")
    write_hooks(project, {"onEdit": {"*.py": "echo reviewed"}})
    review = workbench.perform(review_trust).data
    [file] = review.files
    assert (file.state, file.commands[0].command) == ("changed", "echo reviewed")
    assert '-    "*.py": "echo first"' in file.patch
    write_hooks(project, {"onEdit": {"*.py": "echo slipped in"}})
    assert workbench.perform(lambda context: trust_reviewed(context, review)).data.needs_trust
    assert turns.edit("a.py").data.runs[0].output == "reviewed\n"


def test_a_faulty_config_is_not_trusted(turns, project):
    use_hooks(project, {"onEdit": {"*.py": "echo kept"}})
    write_hooks(project, {"onedit": {}})
    done = project.cli("trust")
    assert done.returncode == 2
    assert "line 2" in done.stderr
    assert turns.edit("a.py").data.runs[0].output == "kept\n"


def test_a_dry_run_records_nothing(turns, project):
    write_hooks(project, LEAVES_A_MARK)
    assert "touch ran" in project.cli("trust", "--dry-run").stdout
    assert codes(turns.edit("a.py")) == ["UNTRUSTED"]


def test_trust_covers_nested_configs_and_forgets_removed_ones(turns, project):
    top = use_hooks(project, {"onEdit": {"*.py": "echo top"}})
    write_hooks(project, {"onEdit": {"*.py": "echo inner"}}, "pkg")
    project.commit()
    top.unlink()
    assert project.cli("trust", "pkg").returncode == 0
    assert turns.edit("pkg/a.py").data.runs[0].output == "inner\n"
    assert not turns.edit("a.py").attention
