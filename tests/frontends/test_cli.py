import json
import os
import pty
import shlex
import subprocess
from contextlib import suppress

import click
import pytest

from tests.support import WORKBENCH, codes, wait_until
from workbench.frontends.cli.main import group


@pytest.fixture(autouse=True)
def _source(project):
    project.write("src/cart.py", "def total():\n    return 1\n\n\ndef pay():\n    total()\n")


def on_a_terminal(project, *arguments, env=None):
    reader, writer = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **(env or {})}
    with subprocess.Popen(
        [*WORKBENCH, *arguments], cwd=project.root, stdout=writer, stderr=writer, env=environment
    ):
        os.close(writer)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    return shown.decode()


def test_exit_codes_tell_found_from_nothing_from_refused(project):
    found = project.cli("callers", "total", cwd="src")
    assert "cart.py:6:5: [pay] total()" in found.stdout.splitlines()
    assert found.returncode == 0
    nothing = project.cli("def", "totl")
    assert (nothing.returncode, nothing.stdout) == (1, "")
    assert "total" in nothing.stderr
    refused = project.cli("def", "total", "missing")
    assert refused.returncode == 2
    assert "PATH_NOT_FOUND" in refused.stderr


def test_json_prints_the_response_even_for_a_refusal(project):
    assert json.loads(project.cli("def", "total", "--json").stdout)["data"]["total"] == 1
    refused = project.cli("def", "total", "--json", "--root", "missing")
    assert codes(json.loads(refused.stdout)) == ["PATH_NOT_FOUND"]


def test_an_unknown_command_suggests_the_nearest(project):
    done = project.cli("calers", "total")
    assert done.returncode == 2
    assert "Did you mean 'callers'" in done.stderr


def test_colour_only_on_a_terminal_and_never_from_the_source(project):
    project.write("odd.py", "def odd():\n    return '\x1b]0;title\x07'\n")
    assert "\x1b" not in project.cli("def", "odd").stdout
    shown = on_a_terminal(project, "def", "odd")
    assert "\x1b[35modd.py" in shown
    assert "\x1b]" not in shown
    assert "\x1b" not in on_a_terminal(project, "def", "odd", env={"NO_COLOR": "1"})


def test_a_closed_pipe_is_quiet(project):
    with subprocess.Popen(
        [*WORKBENCH, "outline"], cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        running.stdout.close()
        assert running.stderr.read() == b"2 symbols in 1 file\n"
    assert running.returncode == 0


def test_completion_offers_commands_and_flags(project):
    assert "_WORKBENCH_COMPLETE" in project.cli("completion", "bash").stdout
    for words, expected in (("workbench caller", "callers"), ("workbench def --js", "--json")):
        asking = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        done = project.cli(env={"_WORKBENCH_COMPLETE": "bash_complete", **asking})
        assert done.stdout.split() == [f"plain,{expected}"]


def all_commands(parent=group):
    context = click.Context(parent)
    for name in parent.list_commands(context):
        command = parent.get_command(context, name)
        yield command
        if isinstance(command, click.Group):
            yield from all_commands(command)


def test_every_command_and_flag_has_help():
    commands = list(all_commands())
    assert len(commands) > 20
    assert [command.name for command in commands if not command.help] == []
    options = [(c.name, p) for c in commands for p in c.params if isinstance(p, click.Option)]
    assert [(name, option.name) for name, option in options if not option.help] == []


@pytest.mark.parametrize("arguments", [["agent"], ["def", "total"], ["search", "total()"], ["-h"]])
def test_no_headless_path_imports_textual_or_mcp(project, arguments):
    request = '{"id": 1, "tool": "tools"}\n'
    done = project.cli(*arguments, stdin=request, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "workbench.core.tool" in imported
    assert not imported & {"textual", "mcp"}


def test_a_plain_query_starts_without_the_slow_imports(project):
    done = project.cli("def", "total", env={"PYTHONVERBOSE": "1"})
    assert "def total" in done.stdout
    assert "import 'msgspec'" in done.stderr
    assert "import 'click'" not in done.stderr
    assert "import 'typing_extensions'" not in done.stderr


@pytest.mark.needs("tmux")
def test_only_the_ui_and_the_editor_write_on_the_terminal(project, tmp_path_factory):
    def tmux(*arguments):
        command = ["tmux", "-u", "-L", f"workbench-{os.getpid()}", *arguments]
        return subprocess.run(command, cwd=project.root, check=True, capture_output=True).stdout

    def after(keys, expected):
        tmux("send-keys", *keys)
        wait_until(lambda: expected in tmux("capture-pane", "-p"))

    project.write(os.fsdecode(b"src/caf\xe9.py"), "")
    drawn = tmp_path_factory.mktemp("terminal") / "drawn"
    editor = "EDITOR=sh -c 'echo the editor complains >&2; read line'"
    tmux("new-session", "-d", "-x160", "-y48", "sh")
    try:
        tmux("pipe-pane", f"cat > {shlex.quote(str(drawn))}")
        after([shlex.join(["env", editor, *WORKBENCH, "ui"]) + "; exit", "Enter"], b"Results")
        after(["F3"], b"Find a symbol")
        after(["total"], b"resolved pay")
        after(["Enter", "e"], b"the editor complains")
    finally:
        tmux("kill-server")
    assert b"Results" in drawn.read_bytes()
    assert b"Invalid path" not in drawn.read_bytes()
