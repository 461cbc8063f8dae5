"""`check`, the stop and the UI's check give one verdict for one change."""

import json

import pytest

from tests.runners.projects import edit, with_pytest, write_all
from tests.support import Project, codes
from workbench.turns.reviewing.own_checks import run_on_changes

pytestmark = pytest.mark.needs("git")

TEST = "def test_{}():\n    assert total([2, 3]) == 5\n"
SHOP = {
    ".gitignore": ".venv\n__pycache__\n",
    ".workbench.toml": "[tests]\ncompletion_gate = true\n",
    ".pi/edit-hooks.json": '{"onStop": {"*.py": "! grep BAD {files}"}}',
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": "from cart import total\n" + TEST.format("a") + TEST.format("b"),
}


@pytest.fixture
def shop(project):
    write_all(project, SHOP)
    with_pytest(project)
    project.commit()


def check(project, *flags):
    finished = project.cli("check", "--json", *flags)
    return json.loads(finished.stdout), finished.returncode


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("cart.py", "def total(prices):\n    return sum(prices, 0)\n", "proven"),
        ("README.md", "Words.\n", "proven"),
        ("cart.py", "def total(prices):\n    return 0\n", "failed"),
        ("cart.py", SHOP["cart.py"] + "# BAD\n", "failed"),
        ("test_cart.py", "from cart import total\n" + TEST.format("a"), "findings"),
        ("web/app.ts", "export {};\n", "unchecked"),
    ],
)
def test_each_source_gives_the_same_verdict(shop, project, workbench, turns, name, text, verdict):
    project.cli("trust")
    turns.call("turn_begin")
    turns.edit(name, text)
    assert (turns.end().data.verdict, turns.log()[0].verdict) == (verdict, verdict)
    assert workbench.perform(run_on_changes).data.verdict == verdict
    response = workbench.call("check", {"execute": True})
    assert (response.data.verdict, response.exit_code) == (verdict, int(verdict != "proven"))
    assert response.data.files == [str(project.root / name)]


def test_a_turn_keeps_its_tests_and_is_not_proven_without_any(shop, project, turns):
    project.cli("trust")
    turns.edit("cart.py", SHOP["cart.py"] + "\n")
    turns.end()
    assert "-m pytest: 2 passed, proven" in project.cli("turn_log").stdout
    project.write(".workbench.toml", "")
    project.cli("trust")
    turns.call("turn_begin")
    turns.edit("cart.py", SHOP["cart.py"] + "\n\n")
    turns.end()
    assert (turns.log()[0].status, turns.log()[0].verdict) == ("passed", "unchecked")


def test_nothing_runs_without_trust_or_without_execute(shop, project, workbench):
    project.write("conftest.py", "open('ran', 'w')\n")
    response = workbench.call("check", {"execute": True})
    assert (response.data.verdict, "UNTRUSTED" in codes(response)) == ("unchecked", True)
    project.cli("trust")
    assert "PREVIEW_ONLY" in codes(workbench.call("check", {}))
    assert not (project.root / "ran").exists()


def test_a_branch_fails_for_a_committed_test_that_never_runs(shop, project):
    project.git("switch", "-qc", "work")
    edit(project, "test_cart.py", "def test_b", TEST.format("b") + "def test_b")
    project.commit()
    assert check(project, "--trust")[1] == 0
    response, code = check(project, "--trust", "--base", "main")
    assert (response["data"]["verdict"], code) == ("failed", 1)
    assert "TESTS_NOT_RUN" in codes(response)


def test_a_shallow_clone_works_or_says_what_to_fetch(shop, project, tmp_path):
    project.git("switch", "-qc", "work")
    for text in ("One.\n", "Two.\n"):
        project.write("README.md", text)
        project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    response, code = check(clone, "--base", "main")
    remedy = response["diagnostics"][0]["message"].split("`")[1]
    assert (code, remedy.split()[:3]) == (2, ["git", "fetch", "--unshallow"])
    clone.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert "shallow clone lacks" in check(clone, "--base", "main")[0]["summary"]
    clone.git(*remedy.split()[1:])
    assert check(clone, "--base", "main")[0]["data"]["files"] == [str(clone.root / "README.md")]
