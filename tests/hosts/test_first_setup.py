"""`workbench setup` alone, and what `doctor` says of the gate."""

import json
import os
import re

import pytest

from tests.runners.projects import with_pytest, write_all
from tests.support import Project

pytestmark = pytest.mark.needs("git", "make", "rg")

MAKEFILE = """\
.PHONY: test lint typecheck fmt-check
test:
\tpytest -q
lint:
\t! grep -n TODO *.py
typecheck:
\ttest -f cart.py
fmt-check:
\techo '# checked' >> cart.py; touch new.txt
"""
FILES = {
    ".gitignore": ".venv\n__pycache__\n",
    ".workbench.toml": "# Mine.\n[tests]\ntimeout_seconds = 500\n",
    "Makefile": MAKEFILE,
    "cart.py": "def total(prices):\n    return sum(prices)  # TODO\n",
    "test_cart.py": "from cart import total\ndef test_total(): assert total([2, 3]) == 5\n"
    "def test_old(): assert 0\n",
}


def stop_after(project, name, text):
    project.cli("hook", "begin", stdin='{"session_id": "s", "prompt": "work"}')
    project.write(name, text)
    return json.loads(project.cli("hook", "check", stdin='{"session_id": "s"}').stdout or "{}")


def test_a_check_that_runs_out_of_time_is_not_said_to_fail(project):
    config = "[hooks]\non_stop_timeout_seconds = 1\n"
    write_all(project, {"Makefile": "lint:\n\tsleep 30\n", "a.py": "", ".workbench.toml": config})
    said = project.cli("setup", "--yes").stdout
    assert "Left out: make lint. It takes too long" in said
    assert "hooks.on_stop_timeout_seconds" in said


def test_one_step_gives_a_gate_that_passes_honest_work_and_stops_a_break(project, home):
    write_all(project, FILES)
    with_pytest(project)
    project.commit()
    assert "it is off" in project.cli("doctor").stdout
    Project(home).write("bin/claude", "").chmod(0o755)
    env = {"PATH": f"{home}/bin:{os.environ['PATH']}"}

    asked = project.cli("setup", stdin="n\n", env=env)
    assert (asked.returncode, project.git("status", "--short")) == (1, b"")
    for shown in ("Claude Code", "make test", "make lint", "make typecheck"):
        assert shown in asked.stdout

    said = project.cli("setup", "--yes", env=env).stdout
    assert "Left out: make lint. It fails already" in said
    assert "Left out: make fmt-check. It changed cart.py, new.txt" in said
    assert re.search(r"make test: 2 tests in \d+ s, 1 failing already: test_old\n$", said)
    changed = project.git("status", "--short").decode().split()[1::2]
    assert changed == [".workbench.toml", ".claude/", ".mcp.json", ".pi/"]
    assert (project.root / ".workbench.toml").read_text().startswith(FILES[".workbench.toml"])
    hooks = json.loads((project.root / ".pi/edit-hooks.json").read_text())
    assert hooks["onStop"] == {"*.py": ["make typecheck"]}
    assert "GATE_IDLE" not in project.cli("doctor").stdout

    assert "decision" not in stop_after(project, "cart.py", "def total(p):\n    return sum(p)\n")
    assert "test_total" in stop_after(project, "cart.py", "def total(p):\n    return 0\n")["reason"]


def test_a_gate_that_covers_nothing_says_so(project):
    project.write("a.py", "")
    assert project.cli("setup", "--yes").stdout.endswith("The gate covers nothing: no test ran.\n")
    assert "it covers nothing" in project.cli("doctor").stdout


def test_a_new_worktree_borrows_the_linters_of_its_checkout(project, tmp_path):
    write_all(project, {".gitignore": ".venv\n", "ruff.toml": "", "a.py": ""})
    project.write(".venv/bin/ruff", "#!/bin/sh\necho own ruff; exit 1\n").chmod(0o755)
    project.cli("setup", "hooks")
    project.commit()
    project.cli("trust")
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    assert "own ruff" in stop_after(Project(tmp_path / "other"), "a.py", "x = 1\n")["reason"]
