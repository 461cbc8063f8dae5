"""The package as users get it: outside the checkout, its scripts folder not on PATH, on Django."""

import json
import os
import shlex
import subprocess

import pytest

from tests.installing import CHECKOUT, build_wheel, install, unpack_django
from tests.support import wait_until

pytestmark = [pytest.mark.install, pytest.mark.needs("git", "rg")]

QUESTIONS = [
    (["def", "get_object_or_404"], "def", {"name": "get_object_or_404"}, "raise Http404("),
    (["callers", "get_object_or_404"], "callers", {"name": "get_object_or_404"}, "[flatpage]"),
    (["outline", "django/shortcuts.py"], "outline", {"path": "django/shortcuts.py"}, "def render("),
    (["search", "urlsplit($A)"], "ast_grep", {"pattern": "urlsplit($A)"}, "urlsplit(referer)"),
    (["grep", "class Http404"], "ripgrep", {"pattern": "class Http404"}, "http/response.py"),
]


@pytest.fixture(scope="module")
def django(tmp_path_factory):
    return unpack_django(tmp_path_factory.mktemp("django"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed here")
    source = build_wheel(folder) if request.param == "wheel" else f"git+{CHECKOUT.as_uri()}"
    return str(install(source, folder / "environment") / "workbench")


@pytest.fixture(autouse=True)
def _without_the_checkouts_scripts(monkeypatch):
    folders = [each for each in os.get_exec_path() if not os.path.exists(f"{each}/ast-grep")]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def output(django, *argv, stdin=None):
    return subprocess.check_output(argv, cwd=django, input=stdin, encoding="utf-8")


def test_the_command_line(program, django):
    for arguments, _, _, expected in QUESTIONS:
        assert expected in output(django, program, *arguments)


def test_json_lines(program, django):
    requests = (
        json.dumps({"id": number, "tool": tool, "args": args, "format": "text"})
        for number, (_, tool, args, _) in enumerate(QUESTIONS)
    )
    lines = output(django, program, "agent", stdin="\n".join(requests)).splitlines()
    texts = {each["id"]: each["text"] for each in map(json.loads, lines) if "event" not in each}
    for number, (*_, expected) in enumerate(QUESTIONS):
        assert expected in texts[number]


def test_the_pi_extension_is_shipped(program, project):
    output(project.root, program, "setup", "pi")
    assert any("registerTool" in path.read_text() for path in project.root.rglob("*.ts"))


@pytest.mark.needs("tmux")
def test_the_ui_in_a_terminal(program, django):
    def tmux(*arguments):
        return output(django, "tmux", "-u", "-L", f"workbench-{os.getpid()}", *arguments)

    def after(keys, expected):
        tmux("send-keys", *keys)
        wait_until(lambda: expected in tmux("capture-pane", "-p"))

    tmux("new-session", "-d", "-x160", "-y48", f"{shlex.quote(program)}; echo left with $?; cat")
    try:
        after([], "Results")
        after(["urlsplit($A)"], "urlsplit(prefix)")
        after(["C-t"], "ast-grep rule")
        after(["C-t"], "regex")
        after(["C-u", "class Http404"], "http/response.py")
        after(["F3"], "Find a symbol")
        after(["get_object_or_404"], "resolved flatpage")
        after([], "fn get_list_or_404")
        after(["C-q"], "left with 0")
    finally:
        print(tmux("capture-pane", "-p"))  # pytest shows the last screen if the test fails.
        tmux("kill-server")
