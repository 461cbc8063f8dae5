"""Faults that users of similar tools report."""

import os
import sys
from pathlib import Path

import pytest

from tests.index.asking import answer, calls, definitions
from workbench.service.workbench import Workbench


def test_calls_inside_rust_macros_count(project, workbench):
    project.write(
        "lib.rs",
        "fn total() -> u32 { 1 }\nfn main() {\n    total();\n"
        '    println!("total() {}", total());\n    assert_eq!(total(), 1); // total()\n}\n',
    )
    assert calls(workbench, "total") == [(f"lib.rs:{line}", "resolved") for line in (3, 4, 5)]


@pytest.mark.parametrize(
    "files",
    [
        {"store.py": "def persist(x): ...", "app.py": "from store import persist as keep\nkeep(1)"},
        {
            "store.ts": "export function persist(x) {}",
            "app.ts": "import {persist as keep} from './store'\nkeep(1)",
        },
        {
            "Cargo.toml": "[package]\nname = 'app'",
            "src/store.rs": "pub fn persist(x: u8) {}",
            "src/main.rs": "mod store; use store::persist as keep;\nfn main() { keep(1) }",
        },
    ],
    ids=["python", "typescript", "rust"],
)
def test_a_call_through_an_alias_is_a_call_of_the_original(project, workbench, files):
    for name, source in files.items():
        project.write(name, source)
    (call,) = answer(workbench, "callers", name="persist").calls
    assert (call.line, call.confidence, call.target.name) == (2, "resolved", "persist")


def test_a_call_into_a_library_is_listed_as_external(project, workbench):
    project.write("a.py", "import json\nclass Cfg:\n    def loads(self): ...\njson.loads('1')\n")
    assert calls(workbench, "loads") == [("a.py:4", "external")]


def test_a_common_method_name_is_not_taken_for_the_projects_function(project, workbench):
    project.write("journal.py", "def append(x): ...\n")
    project.write("a.py", "import journal\nd.setdefault(1, []).append(2)\njournal.append(1)\n")
    assert calls(workbench, "append") == [("a.py:3", "resolved"), ("a.py:2", "name")]


def test_a_call_on_a_field_is_not_taken_for_recursion(project, workbench):
    project.write("a.ts", "class Cache { flush() { this.d.flush() } }\nclass Disk { flush() {} }")
    assert calls(workbench, "flush") == [("a.ts:1", "name")]


@pytest.mark.parametrize("tool", ["def", "callers", "references", "impact"])
def test_an_unknown_name_is_empty_with_a_suggestion(project, workbench, tool):
    project.write("a.py", "def total(): ...\n")
    response = workbench.call(tool, {"name": "totl"})
    assert (response.ok, response.data.total, response.suggestions) == (True, 0, ["total"])


def test_a_query_right_after_an_edit_has_the_new_lines(project, start_agent):
    source = "def total():\n    return 1"
    project.write("a.py", source)
    agent = start_agent()
    agent.ask("def", {"name": "total"})
    project.write("a.py", "# new\n\n" * 5 + source)
    (found,) = agent.ask("def", {"name": "total"})["data"]["definitions"]
    assert (found["line"], found["body"]) == (11, source)


@pytest.mark.needs("git")
def test_untracked_and_renamed_files_are_seen_once(project, workbench):
    old = project.write("old.py", "def moved(): ...\n")
    project.commit()
    assert definitions(workbench, "moved") == ["old.py:1"]
    project.write("untracked.py", "def fresh(): ...\n")
    old.rename(project.root / "new.py")
    assert definitions(workbench, "fresh") == ["untracked.py:1"]
    assert definitions(workbench, "moved") == ["new.py:1"]


def test_columns_count_characters(project, workbench):
    project.write("模块/é.py", "# →→→ é\ndef größe(): ...\nx = '→é'; größe()\n")
    assert definitions(workbench, "größe") == ["模块/é.py:2"]
    (call,) = answer(workbench, "callers", name="größe").calls
    assert (call.line, call.column) == (3, 11)


@pytest.mark.parametrize("start", [".", "repo/web"])
def test_nested_ignore_rules_hold_from_any_folder(project, start):
    (project.root / "repo/.git").mkdir(parents=True)
    project.write("repo/.gitignore", "*.min.js\n")
    project.write("repo/web/.gitignore", "/gen/\n")
    for name in ("gen/a.js", "a.min.js", "src/gen/a.js"):
        project.write(f"repo/web/{name}", "function f() {}")
    folder = project.root / start
    with Workbench([folder], cwd=folder) as workbench:
        found = answer(workbench, "def", name="f").definitions
    assert [each.path for each in found] == [str(project.root / "repo/web/src/gen/a.js")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")
def test_ignored_folders_are_not_watched(project, start_agent):
    project.write(".gitignore", "node_modules/\n")
    project.write("src/a.js", "")
    for number in range(5000):
        os.makedirs(project.root / f"node_modules/p{number}")
    agent = start_agent()
    assert agent.ask("status")["data"]["index"]["watching"]
    descriptors = Path(f"/proc/{agent.process.pid}/fdinfo").iterdir()
    watches = sum(path.read_text().count("inotify wd:") for path in descriptors)
    assert watches == 2
    assert agent.finish() == 0


def test_a_common_name_gives_a_page_a_total_and_the_way_to_the_rest(project, workbench):
    for number in range(2000):
        project.write(f"m{number:04}.py", "log()\n" * 20)
    first = workbench.call("callers", {"name": "log"})
    assert (len(first.data.calls), first.data.total, first.truncated) == (200, 40_000, True)
    assert "offset 200" in first.suggestions[0]
    last = workbench.call("callers", {"name": "log", "offset": 39_999})
    assert [(Path(c.path).name, c.line) for c in last.data.calls] == [("m1999.py", 20)]
    assert not last.truncated


@pytest.mark.parametrize("tool", ["callers", "references"])
def test_a_long_line_is_cut_around_the_name(project, workbench, tool):
    project.write("a.js", f"{'x' * 5000};needle();{'x' * 5000}")
    data = answer(workbench, tool, name="needle")
    (found,) = data.calls if tool == "callers" else data.references
    assert "x;needle();x" in found.text
    assert len(found.text) < 300
    assert found.column == 5002


def test_a_constant_in_declare_global_is_a_definition(project, workbench):
    project.write("env.d.ts", "declare global {\n  const BUILD: string\n}\nexport {}\n")
    assert [each.line for each in answer(workbench, "def", name="BUILD").definitions] == [2]
