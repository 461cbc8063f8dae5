"""Which commands run, where, on what, and how they are judged."""

import json
import threading

import pytest

from tests.core.clock import time_out_once
from tests.support import codes, is_running, wait_until
from tests.turns.support import python, use_global_hooks, use_hooks, use_settings
from workbench.service.workbench import Call

PRINT_ARGUMENTS = python("import json, sys; print(json.dumps(sys.argv[1:]))")


def placed(turns, response):
    return [(*turns.names([run.cwd + "/"]), turns.names(run.files)) for run in response.data.runs]


def test_on_edit_informs_and_never_blocks(turns, project):
    config = use_hooks(project, {"onEdit": {"*.py": "echo {projectRoot} {file}; exit 3"}})
    project.write("pkg/pyproject.toml", "")
    response = turns.edit("pkg/a.py")
    [run] = response.data.runs
    assert (response.ok, response.attention) == (True, True)
    assert (run.hook, run.status, run.exit_code, run.config) == ("onEdit", "failed", 3, str(config))
    assert run.output == f"{project.root} {project.root}/pkg/a.py\n"
    assert run.command in response.data.feedback


def test_every_step_runs_and_a_silent_failure_fails(turns, project):
    use_hooks(project, {"onStop": {"*.py": ["exit 1", "no-such-program", "cat; echo last"]}})
    turns.edit("a.py")
    response = turns.end()
    assert [(r.status, r.exit_code) for r in response.data.runs] == [
        ("failed", 1),
        ("failed", 127),
        ("passed", 0),
    ]
    assert not response.ok
    assert "no-such-program" in response.data.follow_up
    assert "last" not in response.data.follow_up


def test_a_timeout_fails_and_kills_the_group(turns, project, monkeypatch):
    time_out_once(monkeypatch, (project.root / "started").exists)
    use_settings("[hooks]\non_stop_timeout_seconds = 1")
    use_hooks(project, {"onStop": {"*.py": "sleep 600 & echo $!; touch started; wait"}})
    turns.edit("a.py")
    response = turns.end()
    [run] = response.data.runs
    assert (run.status, run.exit_code, codes(response)) == ("timeout", None, ["HOOK_TIMEOUT"])
    assert "Killed after 1 s" in run.output
    wait_until(lambda: not is_running(int(run.output.split()[0])))


def test_long_output_keeps_its_start_and_its_end(turns, project):
    use_hooks(project, {"onStop": {"*.py": ["echo first; seq 300000; false", "echo short; false"]}})
    turns.edit("a.py")
    ended = turns.end().data
    assert len(ended.runs[0].output) < 17_000
    assert len(ended.follow_up) <= 8000
    for text in (ended.runs[0].output, ended.follow_up):
        assert "first\n1\n" in text
        assert "299999\n300000" in text
    assert ended.follow_up.endswith("short")


def test_a_cancelled_stop_leaves_the_turn_to_be_checked(turns, project, workbench):
    use_hooks(project, {"onStop": {"*.py": "test -e started || { touch started; sleep 600; }"}})
    turns.edit("a.py")
    call = Call()
    started = project.root / "started"
    threading.Thread(target=lambda: (wait_until(started.exists), call.cancel.cancel())).start()
    assert codes(workbench.call("turn_end", {}, call)) == ["CANCELLED"]
    assert "a.py" in turns.ended_files()


@pytest.mark.parametrize("placeholder", ["{file}", '"{file}"', "'{file}'", "{files}"])
def test_awkward_names_arrive_whole(turns, project, placeholder):
    use_hooks(project, {"onStop": {"*.{py,ts,tsx}": f"{PRINT_ARGUMENTS} {placeholder}"}})
    names = ["routes/$id.tsx", "(app)/it's.ts", "naïve café.py", "-n.py", "a\n{files}`id`.py"]
    project.write("package.json", "{}")
    turns.begin()
    for name in names:
        project.write(name, "")
    received = [word for run in turns.end().data.runs for word in json.loads(run.output)]
    assert sorted(turns.names(received)) == sorted(names)


def test_a_list_too_long_for_one_command_runs_in_batches(turns, project):
    use_hooks(project, {"onStop": {"*.py": ["printf '%s\\n' {files} | wc -l", "true"]}})
    project.commit()
    turns.begin()
    for number in range(1200):
        project.write(f"{'long name ' * 20}{number}.py", "")
    *batches, whole = turns.end().data.runs
    assert len(batches) > 1
    assert sum(int(run.output) for run in batches) == len(whole.files) == 1200


def test_files_are_grouped_by_their_own_kind_of_manifest(turns, project):
    use_hooks(project, {"onStop": {"*": 'test {projectRoot} = "$PWD" && ls {files}'}})
    for name in ("api/pyproject.toml", "api/web/package.json", "crate/Cargo.toml"):
        project.write(name, "")
    project.commit()
    for name in ("api/a.py", "api/web/b.py", "api/web/c.ts", "crate/src/d.md", "docs/e.py"):
        turns.edit(name)
    response = turns.end()
    assert response.ok
    assert placed(turns, response) == [
        ("api/", ["api/a.py", "api/web/b.py"]),
        ("api/web/", ["api/web/c.ts"]),
        ("crate/", ["crate/src/d.md"]),
        ("", ["docs/e.py"]),
    ]


@pytest.mark.parametrize(
    ("workspace", "folder"), [("BUILD", "a/"), ({"*.py": "BUILD"}, "a/"), (False, "")]
)
def test_the_workspace_key_overrides_the_manifest(turns, project, workspace, folder):
    use_hooks(project, {"workspace": workspace, "onStop": {"*.py": "true"}})
    project.write("a/BUILD", "")
    project.write("a/b/pyproject.toml", "")
    turns.edit("a/b/c.py")
    assert placed(turns, turns.end()) == [(folder, ["a/b/c.py"])]


def test_each_file_of_a_group_keeps_its_own_config(turns, project):
    use_hooks(project, {".": {"onStop": {"*.ts": "echo top", "*.tsx": "echo top"}}, "a/": False})
    use_hooks(project, {"onStop": {"*.ts": "echo inner"}}, "b")
    project.write("package.json", "{}")
    for name in ("a/a.ts", "b/b.ts", "c.ts", "d.tsx"):
        turns.edit(name, "")
    runs = turns.end().data.runs
    assert [(run.output, len(run.files)) for run in runs] == [("inner\n", 1), ("top\n", 2)]


def test_a_section_replaces_the_global_one_whole_and_an_absent_one_is_inherited(turns, project):
    own = use_global_hooks({"onEdit": {"*": "echo global"}, "onStop": {"*": "echo global"}})
    assert [run.config for run in turns.edit("first.md").data.runs] == [str(own)]
    use_hooks(project, {".": {"onStop": {"*.py": "echo own"}}, "off/": False})
    assert [run.output for run in turns.edit("a.py").data.runs] == ["global\n"]
    assert turns.edit("off/b.py").data.runs == []
    assert [run.output for run in turns.end().data.runs] == ["own\n"]


def test_local_programs_and_relative_commands_are_found(turns, project):
    use_hooks(project, {"onStop": {"*.ts": ["ls", "./scripts/check {file}"]}})
    project.write("web/package.json", "{}")
    for name in ("node_modules/.bin/ls", "scripts/check"):
        project.write(name, f"#!/bin/sh\necho {name}").chmod(0o755)
    turns.edit("web/a.ts", "")
    outputs = [run.output for run in turns.end().data.runs]
    assert outputs == ["node_modules/.bin/ls\n", "scripts/check\n"]


def test_a_broken_config_is_an_error_and_its_files_wait(turns, project):
    path = use_global_hooks({"onStopp": {}})
    turns.edit("a.py")
    response = turns.end()
    assert (response.ok, codes(response)) == (False, ["INVALID_CONFIG"])
    path.write_bytes(b'\xef\xbb\xbf{\r\n"onStop": {"*.py": "true"}\r\n}\r\n')
    assert placed(turns, turns.end()) == [("", ["a.py"])]


@pytest.mark.parametrize(
    ("path", "code"),
    [("typo.py", "PATH_NOT_FOUND"), (".", "INVALID_ARGUMENT"), ("../a.py", "PATH_OUTSIDE_ROOTS")],
)
def test_a_bad_path_is_refused_and_joins_no_turn(turns, path, code):
    assert codes(turns.call("file_edited", path=path)) == [code]
    ended = turns.end().data
    assert ended.files == ended.deleted == []


def test_a_moved_package_is_checked_only_where_it_now_is(turns, project):
    use_hooks(project, {"onStop": {"*.ts": "test -e package.json"}})
    for name in ("web/package.json", "web/src/a.ts", "lib/package.json", "lib/b.ts"):
        project.write(name, "{}")
    project.commit()
    turns.begin()
    (project.root / "web").rename(project.root / "app")
    (project.root / "lib/b.ts").unlink()
    assert placed(turns, turns.end()) == [("app/", ["app/src/a.ts"]), ("lib/", ["lib/b.ts"])]


def test_the_log_says_why_each_file_was_sent_to_a_hook_or_skipped(turns, project, monkeypatch):
    monkeypatch.setenv("WORKBENCH_LOG", str(log := project.root.parent / "log"))
    use_hooks(project, {"onStop": {"*.py": "true"}})
    turns.edit("a.py")
    turns.edit("b.txt")
    turns.end()
    assert "a.py sent to onStop ('true',)" in log.read_text()
    assert "b.txt skipped by onStop: no glob names it" in log.read_text()
