import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.index.asking import calls, definitions
from tests.support import Project, codes
from workbench.service.workbench import Workbench

FOLDERS = st.sampled_from(["a", "b", "a/c", "b/é d"])
FILES = st.builds("{}/{}.py".format, FOLDERS | st.just("."), st.sampled_from("xy"))
LINES = st.integers(1, 4)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")


def source_with_f_on(line):
    """Every version has the same size."""
    return "\n" * (line - 1) + "def f(): f()\n" + "\n" * (4 - line)


class Churn(RuleBasedStateMachine):
    """After each step, a watching service and a new process both agree with git and the disk."""

    def __init__(self, folder):
        super().__init__()
        self.project = Project(Path(tempfile.mkdtemp(dir=folder)).resolve())
        self.root = self.project.root
        self.project.write("a/x.py", source_with_f_on(1))
        self.project.commit()
        self.project.git("branch", "other")
        self.watching = Workbench([self.root], cwd=self.root, long_lived=True)

    @rule(name=FILES, line=LINES)
    def write(self, name, line):
        self.project.write(name, source_with_f_on(line))

    @rule(line=LINES)
    def write_keeping_size_and_mtime(self, line):
        for path in self.root.rglob("*.py"):
            before = path.stat()
            path.write_text(source_with_f_on(line))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(name=FILES, line=LINES)
    def save_as_editors_do(self, name, line):
        self.project.write(f"{name}.tmp", source_with_f_on(line)).replace(self.root / name)

    @rule(name=FILES)
    def delete(self, name):
        (self.root / name).unlink(missing_ok=True)

    @rule(name=FOLDERS)
    def delete_folder(self, name):
        shutil.rmtree(self.root / name, ignore_errors=True)

    @rule(names=st.tuples(FILES, FILES) | st.tuples(FOLDERS, FOLDERS))
    def move(self, names):
        old, new = (self.root / name for name in names)
        if old.exists() and not (new.is_relative_to(old) or old.is_relative_to(new)):
            shutil.rmtree(new, ignore_errors=True)
            new.parent.mkdir(parents=True, exist_ok=True)
            old.replace(new)

    @rule(
        file=st.sampled_from([".gitignore", "a/.gitignore", ".git/info/exclude"]),
        rules=st.sampled_from(["", "x.py", "/b/", "c/", "*.py\n!y.py"]),
    )
    def ignore(self, file, rules):
        self.project.write(file, rules)

    @rule(branch=st.sampled_from(["main", "other"]))
    def switch_branch(self, branch):
        self.project.commit()
        self.project.git("checkout", "-q", "-f", branch)

    @invariant()
    def answers_are_fresh(self):
        expected = []
        listing = self.project.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in sorted(listing.decode().split("\0")):
            if name.endswith(".py") and (self.root / name).is_file():
                line = (self.root / name).read_text().index("def") + 1
                expected.append(f"{name}:{line}")
        assert definitions(self.watching, "f") == expected
        with Workbench([self.root], cwd=self.root) as one_shot:
            assert calls(one_shot, "f") == [(place, "resolved") for place in expected]

    def teardown(self):
        self.watching.close()


@pytest.mark.needs("git")
def test_every_query_sees_every_change_before_it(tmp_path):
    quick = settings(max_examples=20, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Churn(tmp_path), settings=quick)


@pytest.fixture
def watching(project):
    project.write("src/a.py", source_with_f_on(1))
    with Workbench([project.root], cwd=project.root, long_lived=True) as workbench:
        assert definitions(workbench, "f") == ["src/a.py:1"]
        yield workbench


def test_a_folder_that_was_replaced_is_watched_again(project, watching):
    shutil.rmtree(project.root / "src")
    for line in (2, 3):
        project.write("src/a.py", source_with_f_on(line))
        assert definitions(watching, "f") == [f"src/a.py:{line}"]


def test_a_flood_of_changes_loses_none(project, watching):
    for number in range(3000):
        project.write(f"src/noise{number}.txt", "")
    project.write("src/a.py", source_with_f_on(4))
    assert definitions(watching, "f") == ["src/a.py:4"]


def test_a_write_through_a_hard_link_elsewhere_is_seen(project, tmp_path, watching):
    project.write("src/a.py", "").unlink()
    (tmp_path / "outside").write_text(source_with_f_on(2))
    (project.root / "src/a.py").hardlink_to(tmp_path / "outside")
    assert definitions(watching, "f") == ["src/a.py:2"]
    (tmp_path / "outside").write_text(source_with_f_on(3))
    assert definitions(watching, "f") == ["src/a.py:3"]


def test_a_change_in_another_file_changes_where_a_call_leads(project, watching):
    project.write("use.py", "from lib import g\ng()\n")
    assert calls(watching, "g") == [("use.py:2", "external")]
    project.write("lib.py", "def g(): ...\n")
    assert calls(watching, "g") == [("use.py:2", "resolved")]
    project.write("lib.py", "from json import loads as g\n")
    assert calls(watching, "g") == [("use.py:2", "external")]


def test_edits_made_while_the_process_was_stopped_are_seen(project, start_agent):
    project.write("a.py", source_with_f_on(1))
    agent = start_agent()
    agent.ask("def", {"name": "f"})
    agent.process.send_signal(signal.SIGSTOP)
    project.write("a.py", source_with_f_on(2))
    agent.process.send_signal(signal.SIGCONT)
    assert agent.ask("def", {"name": "f"})["data"]["definitions"][0]["line"] == 2


@linux_only
@pytest.mark.needs("unshare")
def test_when_watches_run_out_it_sweeps_and_says_so_once(project, start_agent):
    limit = 'echo 3 > /proc/sys/user/max_inotify_watches && exec "$@"'
    launcher = ["unshare", "--user", "--map-root-user", "sh", "-c", limit, "sh"]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no user namespace with a lower watch limit")
    for number in range(10):
        project.write(f"d{number}/empty.py", "")
    agent = start_agent(launcher=launcher)
    assert codes(agent.ask("def", {"name": "f"})) == ["WATCH_UNAVAILABLE"]
    project.write("d9/empty.py", source_with_f_on(1))
    response = agent.ask("def", {"name": "f"})
    assert (codes(response), response["data"]["total"]) == ([], 1)


def test_a_manifest_that_is_no_source_changes_where_a_call_leads(project, watching):
    for name in ("one", "two"):
        project.write(f"{name}/pot.ts", "export function brew() {}\n")
    project.write("use.ts", "import { brew } from 'pot';\nbrew();\n")
    project.write("tsconfig.json", '{"extends": "./base.json"}')
    for name in ("one", "two"):
        project.write("base.json", f'{{"compilerOptions": {{"baseUrl": "{name}"}}}}')
        (call,) = watching.call("callers", {"name": "brew"}).data.calls
        assert call.target.path == str(project.root / name / "pot.ts")


@linux_only
def test_an_overflow_of_the_kernels_queue_loses_nothing(project, watching):
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    # The kernel merges a repeated event, so two files take turns.
    with open(project.root / "a.log", "wb", 0) as one, open(project.root / "b.log", "wb", 0) as two:
        for _ in range(limit // 2 + 10):
            one.write(b".")
            two.write(b".")
    project.write("src/a.py", source_with_f_on(4))
    assert definitions(watching, "f") == ["src/a.py:4"]


@linux_only
def test_a_new_folder_is_walked_alone_and_then_watched(project, watching, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_LOG", str(tmp_path / "log"))
    for line in (2, 3):
        project.write("src/new/deep/b.py", source_with_f_on(line))
        assert definitions(watching, "f") == ["src/a.py:1", f"src/new/deep/b.py:{line}"]
    log = (tmp_path / "log").read_text()
    assert f"walking ['{project.root}/src/new']" in log
    assert "sweeping" not in log


@pytest.mark.needs("git")
def test_a_tracked_file_counts_though_a_rule_matches_it(project, watching):
    project.write(".gitignore", "lib/\n")
    project.commit()
    project.write("lib/b.py", source_with_f_on(2))
    assert definitions(watching, "f") == ["src/a.py:1"]
    project.git("add", "-f", "lib/b.py")
    for line in (2, 3):
        project.write("lib/b.py", source_with_f_on(line))
        assert definitions(watching, "f") == [f"lib/b.py:{line}", "src/a.py:1"]
    project.git("rm", "-q", "-f", "--cached", "lib/b.py")
    assert definitions(watching, "f") == ["src/a.py:1"]


@pytest.mark.needs("git")
def test_the_repositorys_own_excludes_file_applies(project, watching, tmp_path):
    project.commit()
    project.write("gen/b.py", source_with_f_on(1))
    project.git("config", "core.excludesFile", str(tmp_path / "excludes"))
    for rules, expected in (("/gen/", []), ("b.py", []), ("", ["gen/b.py:1"])):
        (tmp_path / "excludes").write_text(rules)
        assert definitions(watching, "f") == [*expected, "src/a.py:1"]


@pytest.mark.needs("git")
def test_a_nested_worktree_is_left_out_unless_it_is_named(project, watching):
    project.commit()
    project.git("worktree", "add", "-q", "trees/side")
    assert definitions(watching, "f") == ["src/a.py:1"]
    assert definitions(watching, "f", path="trees/side") == ["trees/side/src/a.py:1"]


def test_the_packages_of_a_virtual_environment_are_left_out_unless_named(project, watching):
    installed = "env/lib/python3.11/site-packages/b.py"
    project.write(installed, "def f(): pass\n")
    assert definitions(watching, "f") == [f"{installed}:1", "src/a.py:1"]
    project.write("env/pyvenv.cfg", "")
    project.write("env/own.py", "def f(): pass\n")
    assert definitions(watching, "f") == ["env/own.py:1", "src/a.py:1"]
    assert definitions(watching, "f", path=installed) == [f"{installed}:1"]


@pytest.mark.parametrize("name", [".gitignore", "src/.ignore", "src/deep/.gitignore"])
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")])
def test_an_ignore_file_without_an_end_is_refused(project, name, make):
    project.write("src/.gitignore", "deep/")
    project.write("src/deep/a.py", "")
    make(project.root / name)
    done = project.cli("def", "f")
    assert (done.returncode, f"{name} should hold ignore rules" in done.stderr) == (2, True)
