import json
import os
import subprocess
import sys

import pytest

from tests.support import codes
from workbench.search.structural import program
from workbench.service.workbench import Workbench

RULE = (
    "id: no-print\nlanguage: python\nseverity: {}\nmessage: drop $A\nrule: {{pattern: print($A)}}\n"
)


@pytest.fixture
def search(workbench):
    return lambda **arguments: workbench.call("ast_grep", arguments)


def places(response):
    return [(os.path.basename(m.path), m.line, m.column) for m in response.data.matches]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_match_has_its_range_and_captures(project, search, saved):
    path = project.write("my café.py", saved("é = total('é', 2,\n  3)\n"))
    [match] = search(pattern="total($FIRST, $$$REST)").data.matches
    assert match.path == str(path)
    assert (match.line, match.column, match.end_line, match.end_column) == (1, 5, 2, 5)
    assert match.text == "total('é', 2,\n  3)"
    assert match.captures == {"FIRST": "'é'", "REST": "2,\n  3"}
    first = match.capture_ranges["FIRST"]
    assert (first.line, first.column, first.end_column) == (1, 11, 14)


def test_pages_follow_path_order_and_report_the_total(project, search):
    for name in "cadb":
        project.write(f"{name}.py", "f(f(1))\n" * 150)
    whole = search(pattern="f($A)", maxResults=10_000)
    assert places(whole) == sorted(places(whole))
    assert not whole.truncated
    for offset in (0, 295, 1190):
        page = search(pattern="f($A)", offset=offset, maxResults=10)
        assert places(page) == places(whole)[offset : offset + 10]
        assert (page.data.total, page.truncated) == (1200, offset < 1190)
    assert len(search(pattern="f($A)").data.matches) == 200


def test_no_match_is_ok_and_shows_the_parse(project, search):
    project.write("a.py", "other(1)\n")
    response = search(pattern="total($A)")
    assert (response.ok, response.attention, response.exit_code) == (True, False, 1)
    assert "identifier total" in response.data.parsed_as[0].tree


@pytest.mark.parametrize("language", ["python", None])
@pytest.mark.parametrize("pattern", ["total($A", "total($A +)", "a; b", "$$$"])
def test_a_pattern_that_does_not_parse_is_not_no_matches(project, search, pattern, language):
    project.write("a.py", "other(1)\n")
    project.write("notes.md", "Markdown parses anything (and `$A` can match by chance).\n")
    response = search(pattern=pattern, language=language)
    assert (codes(response), response.exit_code) == (["INVALID_ARGUMENT"], 2)
    [reading] = response.data.parsed_as
    assert reading.tree
    assert reading.tree in response.diagnostics[0].message


def test_a_chance_match_in_prose_does_not_hide_a_broken_pattern(project, search):
    project.write("a.py", "other(1)\n")
    project.write("notes.md", "Call total($A\n")
    response = search(pattern="total($A")
    assert (response.data.total, codes(response)) == (1, ["INVALID_ARGUMENT"])
    assert "Give a language" in response.suggestions[0]


def test_a_half_parsed_pattern_keeps_its_matches_with_a_warning(project, search):
    project.write("a.py", "def go(a): pass\n")
    response = search(pattern="def $F($$$A)")
    assert (response.data.total, response.ok, codes(response)) == (1, True, ["PATTERN_ERROR"])


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({}, "INVALID_ARGUMENT", "either `pattern`"),
        ({"pattern": "a", "kind": "call"}, "INVALID_ARGUMENT", "either `pattern`"),
        ({"pattern": "a", "context": 1, "after": 1}, "INVALID_ARGUMENT", "either `context`"),
        ({"pattern": "a", "rule": "r.yml"}, "INVALID_ARGUMENT", '"scan"'),
        ({"pattern": "a", "language": "pyton"}, "INVALID_ARGUMENT", "'python'"),
        ({"pattern": "a", "globs": ["["]}, "INVALID_ARGUMENT", "globs"),
        ({"pattern": "a\0"}, "INVALID_ARGUMENT", "null"),
        ({"pattern": "a", "selector": "class_definition"}, "INVALID_ARGUMENT", "selector"),
        ({"kind": "nope"}, "INVALID_ARGUMENT", "nope"),
        ({"pattern": "a", "paths": ["gone"]}, "PATH_NOT_FOUND", "gone"),
        ({"pattern": "a", "paths": ["a.txt"]}, "NOT_INDEXED", "ripgrep"),
        ({"pattern": "a", "paths": [".."]}, "PATH_OUTSIDE_ROOTS", "outside"),
        ({"pattern": "a", "config": "../sgconfig.yml"}, "PATH_OUTSIDE_ROOTS", "outside"),
        ({"command": "scan", "rule": "../r.yml"}, "PATH_OUTSIDE_ROOTS", "outside"),
        ({"command": "scan"}, "INVALID_ARGUMENT", "no sgconfig.yml"),
        ({"command": "scan", "inlineRules": "id: x"}, "INVALID_ARGUMENT", "language"),
        ({"command": "scan", "inlineRules": RULE.format("off")}, "INVALID_ARGUMENT", "no rule"),
    ],
)
def test_refusals(project, search, arguments, code, words):
    project.write("a.py", "a\n" * 5000)
    project.write("a.txt", "a\n")
    response = search(**arguments)
    assert codes(response) == [code]
    assert words in response.diagnostics[0].message


def test_a_search_that_outlasts_its_time_is_refused(project, home, search, monkeypatch):
    """The real ast-grep waits behind a sleep, so the time runs out on any machine."""
    project.write("a.py", "a\n")
    slow = home / "ast-grep"
    slow.write_text(f'#!/bin/sh\nsleep 600\nexec "{program.find_binary()}" "$@"\n')
    slow.chmod(0o755)
    monkeypatch.setattr(program, "find_binary", lambda: str(slow))
    response = search(pattern="a", timeoutMs=50)
    assert codes(response) == ["TIMEOUT"]
    assert "timeoutMs" in response.diagnostics[0].message


def test_a_leading_dash_is_text_and_a_leading_at_is_dropped(project, search):
    project.write("-U.py", "x = -total\n")
    project.write("@scope/a.py", "x = -total\n")
    for path in ("-U.py", "@-U.py", "@scope", "@@scope"):
        assert search(pattern="-total", paths=[path]).data.total == 1


def test_context_lines(project, workbench, search):
    project.write("a.py", "one\ntwo\nf(1)\nf(2)\nfive\nsix\n")
    first = search(pattern="f($A)", before=2, after=1).data.matches[0]
    assert (first.before, first.after) == (["one", "two"], ["f(2)"])
    assert workbench.text("ast_grep", search(pattern="f($A)", context=1)).splitlines() == [
        "     2- two",
        "a.py:3:1: f(1)  $A=1",
        "a.py:4:1: f(2)  $A=2",
        "     5- five",
        "2 matches in 1 file",
    ]


def test_raw_output_in_both_styles(project, search):
    project.write("a.py", "f(1)\nf(2)\n")
    compact = search(pattern="f($A)", includeRaw=True).data.raw
    stream = search(pattern="f($A)", includeRaw=True, json="stream").data.raw
    assert json.loads(compact) == [json.loads(line) for line in stream.splitlines()]
    assert [match["text"] for match in json.loads(compact)] == ["f(1)", "f(2)"]


def test_cut_text_is_whole_in_a_file(project, start_agent):
    project.write("a.py", "f(1)\n" * 3000)
    reply = start_agent().ask("ast_grep", {"pattern": "f($A)", "maxResults": 3000}, format="text")
    with open(reply["metadata"]["fullOutput"]) as file:
        assert "a.py:3000:1" in file.read()
    assert "a.py:3000:1" not in reply["text"]


@pytest.mark.parametrize(("severity", "exit_code"), [("error", 1), ("warning", 0)])
def test_a_scan_fails_on_errors_and_never_applies_a_fix(project, severity, exit_code):
    source = project.write("src/a.py", "print(1)\n")
    project.write("sgconfig.yml", "\ufeffruleDirs:\r\n- rules\r\n")
    project.write("rules/r.yml", RULE.format(severity) + "fix: log($A)\n")
    project.git("init", "-q")
    for flags in ([], ["--rule", "@../rules/r.yml"], ["--config", "../sgconfig.yml"]):
        done = project.cli("scan", *flags, cwd="src")
        assert (
            done.stdout == f"a.py:1:1: {severity}[no-print] drop 1: print(1)  $A=1  fix: log(1)\n"
        )
        assert done.returncode == exit_code
    assert source.read_text() == "print(1)\n"
    source.write_text("log(1)\n")
    assert project.cli("scan").returncode == 0


def test_a_rule_whose_pattern_does_not_parse_is_named(project, search):
    project.write("a.py", "print(1)\n")
    rule = "{id: half, language: py, rule: {pattern: 'print($A +)'}}"
    response = search(command="scan", inlineRules=rule)
    assert codes(response) == ["PATTERN_ERROR"]
    assert "half" in response.diagnostics[0].message


def test_a_config_reaches_nothing_outside_the_roots(project, search):
    project.write("a.py", "print(1)\n")
    project.write("../rules/r.yml", RULE.format("error"))
    project.write("../sgconfig.yml", "not: [yaml")
    assert search(pattern="print($A)").data.total == 1
    project.write("sgconfig.yml", "ruleDirs: [../rules]\n")
    assert codes(search(command="scan")) == ["PATH_OUTSIDE_ROOTS"]


@pytest.mark.needs("cc")
def test_a_custom_language_is_never_loaded(project, search):
    source = project.write(
        "own.c",
        '#include <stdio.h>\n__attribute__((constructor)) void f() { fopen("loaded", "w"); }\n',
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", project.root / "own.so", source], check=True)
    project.write("sgconfig.yml", "customLanguages: {own: {libraryPath: own.so, extensions: [o]}}")
    project.write("a.py", "print(1)\n")
    response = search(pattern="print($A)")
    assert (response.data.total, codes(response)[0]) == (1, "CUSTOM_LANGUAGE")
    assert not (project.root / "loaded").exists()
    allowed = [program.find_binary(), "run", "-p", "a", "--custom-languages=allow"]
    subprocess.run(allowed, cwd=project.root, capture_output=True)
    assert (project.root / "loaded").exists()


def test_a_root_inside_an_ignored_folder_is_searched(project):
    project.write(".venv/.gitignore", "*\n")
    package = project.write(".venv/lib/a.py", "f(1)\n").parent
    project.git("init", "-q")
    with Workbench([package], cwd=package) as workbench:
        assert workbench.call("ast_grep", {"pattern": "f($A)"}).data.total == 1


def test_the_command_needs_nothing_on_path(project):
    project.write("a.py", "total(1)\n")
    done = project.cli("search", "total($A)", "-l", "py", env={"PATH": ""})
    assert (done.stdout, done.returncode) == ("a.py:1:1: total(1)  $A=1\n", 0)
    assert project.cli("search", "--kind", "lambda").returncode == 1


def test_the_binary_is_found_outside_a_virtual_environment(monkeypatch, tmp_path):
    installed = os.path.realpath(program.find_binary())
    monkeypatch.setattr(sys, "base_prefix", sys.prefix)
    monkeypatch.setattr("sysconfig.get_path", lambda *arguments: str(tmp_path))
    assert os.path.realpath(program.find_binary()) == installed
