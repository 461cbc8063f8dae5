import json
import os
import shlex
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from workbench.core.diagnostics import ToolError
from workbench.hosts.table import CLAUDE, CODEX, COPILOT, GEMINI, HOSTS, PI
from workbench.install.setup import changes

SCRIPT = str(Path(sys.executable).with_name("workbench"))
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say 'déjà // fini'"}]}
THEIR_SETTINGS = {"model": "x", "hooks": {"Stop": [THEIR_HOOK], "AfterAgent": [THEIR_HOOK]}}
THEIR_FILES = {
    ".claude/settings.json": json.dumps(THEIR_SETTINGS, indent=4, ensure_ascii=False) + "\n",
    ".mcp.json": '{\n\t"mcpServers": {\n\t\t"db": {"command": "db", "timeout": 1e3}\n\t}\n}',
    ".codex/hooks.json": json.dumps(THEIR_SETTINGS, indent=2),
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.db] # too\ncommand = "db"\n',
    ".gemini/settings.json": '// mine\n{\n  /* dark */\n  "ui": {"theme": "x"} // last\n}\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {"stop": [{"command": "say"}]}\n}\n',
    ".vscode/mcp.json": '// mine\n{\n  "servers": {\n    "db": {"command": "db"}\n  }\n}\n',
    "opencode.json": '{\n  "model": "x" // mine\n}\n',
    ".pi/extensions/other.ts": "export default () => {};\n",
}
ENTRIES = {"pi": 1, "claude": 7, "copilot": 6, "opencode": 2}
every_host = pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)


def tree(project):
    paths = project.root.rglob("*")
    return {str(p.relative_to(project.root)): p.is_file() and p.read_bytes() for p in paths}


def set_up(host, project, **options):
    changes.apply(changes.plan(host, project.root, **options), project.root)


def read_json(project, name):
    return json.loads((project.root / name).read_text("utf-8-sig"))


def stop_commands(project):
    groups = read_json(project, ".claude/settings.json")["hooks"]["Stop"]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def write_stop(project, *commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    project.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}}))


@every_host
def test_dry_run_then_setup_then_again_then_remove(project, host):
    preview = project.cli("setup", host.name, "--dry-run")
    assert all(f"Create {name}" in preview.stdout for name in host.files)
    assert tree(project) == {}

    assert project.cli("setup", host.name).returncode == 0
    inodes = [(project.root / name).stat().st_ino for name in host.files]
    assert "nothing to change" in project.cli("setup", host.name).stdout
    assert [(project.root / name).stat().st_ino for name in host.files] == inodes

    assert project.cli("setup", host.name, "--remove").returncode == 0
    assert tree(project) == {}


@every_host
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_everything_else_is_kept_to_the_byte(project, host, bom, newline):
    for name, text in THEIR_FILES.items():
        project.write(name, bom + text.replace("\n", newline))
    before = tree(project)
    set_up(host, project)

    assert len(changes.launchers_in_use(host, project.root)) == ENTRIES.get(host.name, 5)
    assert changes.plan(host, project.root) == []
    for name in host.files.keys() & THEIR_FILES:
        text = (project.root / name).read_bytes().decode()
        assert text.startswith(bom)
        assert text.count("\n") == text.count(newline)
    set_up(host, project, remove=True)
    assert tree(project) == before


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        (CLAUDE, ".mcp.json", '{\n"a": 1,}', "line 2"),
        (CLAUDE, ".mcp.json", "// Claude Code allows none\n{}", "line 1"),
        (CLAUDE, ".mcp.json", "{}".encode("utf-16"), "UTF-8"),
        (CLAUDE, ".mcp.json", "[" * 100_000, "nested"),
        (CLAUDE, ".mcp.json", " " * 2_000_000, "larger"),
        (CLAUDE, ".mcp.json", '{"mcpServers": {"workbench": {"command": "sql"}}}', "another"),
        (CLAUDE, ".claude/settings.json", "[]", "not a JSON object"),
        (CLAUDE, ".claude/settings.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop`"),
        (GEMINI, ".gemini/settings.json", '{"hooks": []}', "`hooks`"),
        (CODEX, ".codex/config.toml", "model = ", "Invalid value"),
        (CODEX, ".codex/config.toml", 'mcp_servers = { db = { command = "db" } }', "header"),
        (PI, ".pi/extensions/workbench.ts", "// my own", "not written by workbench"),
        (PI, ".pi", "a file", "Not a directory"),
    ],
    ids=lambda value: getattr(value, "name", str(value)[:30]),
)
def test_a_file_that_cannot_be_used_stops_every_write(project, host, name, content, cause):
    project.write(name, content)
    before = tree(project)
    run = project.cli("setup", host.name)
    assert run.returncode == 2
    assert name in run.stderr
    assert cause in run.stderr
    assert tree(project) == before


def test_a_write_that_fails_undoes_the_earlier_ones(project):
    (project.root / ".mcp.json").symlink_to("missing folder/mcp.json")
    with pytest.raises(ToolError, match="cannot be written"):
        set_up(CLAUDE, project)
    assert list(tree(project)) == [".mcp.json"]


def test_a_linked_private_file_stays_so(project):
    target = project.write("dotfiles/mcp.json", "{}\n")
    target.chmod(0o600)
    (project.root / ".mcp.json").symlink_to(target)
    set_up(CLAUDE, project)
    assert "workbench" in json.loads(target.read_text())["mcpServers"]
    assert target.stat().st_mode & 0o777 == 0o600
    set_up(CLAUDE, project, remove=True)
    assert (project.root / ".mcp.json").is_symlink()
    assert target.read_text() == "{}\n"


def test_the_files_go_to_the_top_of_the_work_tree(project):
    project.write("src/a.py", "")
    project.commit()
    project.cli("setup", "claude", cwd="src")
    assert stop_commands(project) == [shlex.join([SCRIPT, "hook", "check"])]


def test_the_bare_name_is_written_only_where_it_will_last(project, home):
    (home / "workbench").symlink_to(SCRIPT)
    project.cli("setup", "claude", env={"PATH": str(home)})
    assert stop_commands(project) == ["workbench hook check"]
    project.cli("setup", "claude", "--remove")
    project.cli("setup", "claude", env={"PATH": os.path.dirname(SCRIPT)})
    assert stop_commands(project) == [shlex.join([SCRIPT, "hook", "check"])]


def test_an_installation_with_no_script_in_a_folder_with_spaces(project, home):
    venv.create(home / "it's my env", symlinks=True)
    python = str(home / "it's my env/bin/python")
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([python, "-m", "workbench", "setup", "claude"], cwd=project.root, env=env)

    (command,) = stop_commands(project)
    version = command.replace("hook check", "--version")
    run = subprocess.run(["sh", "-c", version], env=env, capture_output=True, text=True)
    assert run.stdout.startswith("workbench, version")
    assert read_json(project, ".mcp.json")["mcpServers"]["workbench"]["command"] == python


def test_entries_of_a_moved_installation_are_mended_and_keep_the_users_additions(project):
    write_stop(project, "say done", "'/old place/workbench' hook check 2>>log")
    entry = {"command": "/old/workbench", "args": ["mcp", "--root", "a"], "env": {"A": "1"}}
    project.write(".mcp.json", json.dumps({"mcpServers": {"workbench": entry}}))
    project.write(
        ".codex/config.toml",
        "[mcp_servers.workbench]\ncommand = '/old/workbench' # c\nargs = [\n  'mcp',\n]\n\n"
        "[mcp_servers.workbench.env]\nA = '1'\n\n# next\n[tui]\nx = 1\n",
    )
    set_up(CLAUDE, project)
    set_up(CODEX, project)

    assert stop_commands(project) == ["say done", f"{shlex.quote(SCRIPT)} hook check 2>>log"]
    assert read_json(project, ".mcp.json")["mcpServers"]["workbench"] == entry | {"command": SCRIPT}
    codex = project.root / ".codex/config.toml"
    server = tomllib.loads(codex.read_text())["mcp_servers"]["workbench"]
    assert server == {"command": SCRIPT, "args": ["mcp"], "env": {"A": "1"}}

    set_up(CLAUDE, project, remove=True)
    set_up(CODEX, project, remove=True)
    assert stop_commands(project) == ["say done"]
    assert codex.read_text() == "\n# next\n[tui]\nx = 1\n"


def test_a_users_wrapper_counts_as_set_up(project):
    write_stop(project, "uv run workbench hook check")
    set_up(CLAUDE, project)
    assert stop_commands(project) == ["uv run workbench hook check"]


def test_remove_leaves_commands_that_do_more_than_run_workbench(project):
    theirs = ["make lint && workbench hook check", "workbench hook check ; say done"]
    write_stop(project, *theirs)
    run = project.cli("setup", "claude", "--remove")
    assert stop_commands(project) == theirs
    assert "still" in run.stdout


def test_the_packages_it_supersedes_are_named_and_kept(project, home):
    write_stop(project, "pi-edit-hooks check")
    assert "pi-edit-hooks" in project.cli("setup", "claude").stdout.split("is connected")[1]
    assert stop_commands(project)[0] == "pi-edit-hooks check"

    project.write(".pi/settings.json", '{"packages": ["npm:pi-ast-grep"]}')
    assert "pi remove -l npm:pi-ast-grep" in project.cli("setup", "pi").stdout


def test_an_earlier_releases_codex_entry_gains_the_new_variables(project):
    entry = f'command = "{SCRIPT}"\nargs = ["mcp"]\nenv_vars = ["RUSTFLAGS", "MINE"]\n'
    path = project.write(".codex/config.toml", f"[mcp_servers.workbench]\n{entry}")
    set_up(CODEX, project)
    passed = tomllib.loads(path.read_text())["mcp_servers"]["workbench"]["env_vars"]
    assert {"MINE", "CARGO_BUILD_RUSTFLAGS", "VIRTUAL_ENV"} <= set(passed)
    path.write_text(path.read_text().replace('"DATABASE_URL", ', ""))
    assert changes.plan(CODEX, project.root) == []


@pytest.mark.parametrize(("staying", "leaving"), [(CLAUDE, COPILOT), (COPILOT, CLAUDE)])
def test_a_shared_server_stays_until_its_last_host_goes(project, staying, leaving):
    set_up(staying, project)
    alone = tree(project)
    assert changes.launchers_in_use(leaving, project.root) == []
    set_up(leaving, project)
    set_up(leaving, project, remove=True)
    assert tree(project) == alone
    set_up(staying, project, remove=True)
    assert tree(project) == {}
