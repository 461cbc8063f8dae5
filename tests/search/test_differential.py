"""Narrowing must never change the matches: every case is compared with bare ast-grep."""

import json
import re
import subprocess
from typing import get_args

import pytest

from tests.search import bare
from workbench.search.structural import execution, languages
from workbench.search.structural.model import Strictness

# Each has near misses: another name, another keyword, a comment more or less, other quotes.
SOURCES = {
    "py": [
        "total(1)", "other(1)", "total(  # why\n 1)", "cart.total(a, b)", "async def go(): pass",
        "def go(): pass", "def stop(): pass", "say('hi')", 'say("hi")', "say('ho')", "größe(1)",
        "a not in b", "a in b", "import os", "import re", "x = None", "x = lambda: 1",
        "f(1, # note\n 2)", "f(1, 2)", "f(1, # else\n 2)", "class Cart: pass",
    ],
    "ts": [
        "console.log(1)", "logger.log(1)", "console.warn(1)", "let a = 1", "const a = 1",
        "var b = 1", "async function go() {}", "function go() {}", "f(/* note */ 1)", "f(1)",
        "f(/* else */ 1)", "import a from 'x'", 'import a from "x"', "import a from 'y'",
        "$el.hide()", "new Cart()", "new Shop()", "a?.b", "a.b", "f(`a\nidentifier b`)",
    ],
    "rs": [
        "fn a() { x.unwrap(); }", "fn a() { x.expect(); }", "pub fn go() {}", "fn go() {}",
        'fn a() { println!("{}", total()); }', "fn a() { let mut v = 1; }", "struct Cart;",
        "fn a() { let v = 1; }", "fn a() { f(/** doc */ 1); }", "fn a() { f(1); }",
    ],
    "go": ["package a\nfunc A() { defer close(c) }", "package a\nfunc B() { defer free(c) }"],
    "php": ["<?php ECHO total(1);", "<?php echo total(1);", "<?php echo other(1);"],
    "rb": ["puts total(1)", "puts Cart.new", "puts Shop.new"],
    "java": ["class A { int total = 1; }", "class A { int other = 1; }"],
    "html": ["<script>console.log(1)</script>", "<script lang='ts'>f(1)</script>", "<p>f(1)</p>"],
}  # fmt: skip
PATTERNS = {
    "py": [
        "total($A)", "$O.total($$$)", "async def $F(): pass", "def go(): $$$", "say('hi')",
        "größe($A)", "$A not in $B", "import os", "$X = None", "lambda: $A", "f(1, # note\n 2)",
        "total", "class Cart", "$F($$$A)",
    ],
    "ts": [
        "console.log($A)", "let $A = $B", "async function $F() {}", "f(/* note */ 1)",
        "import $A from 'x'", "$el.hide()", "new Cart($$$)", "$A?.b", "f(`a\nidentifier b`)",
        "f(/*\n identifier gone\n*/ 1)",
    ],
    "js": ["console.log($$$)"],
    "rs": ["$X.unwrap()", "pub fn $F() {}", "println!($$$)", "let mut $V = 1", "f(/** doc */ 1)"],
    "go": ["defer close($C)"],
    "php": ["echo total($A);"],
    "rb": ["Cart.new"],
    None: ["total($A)", "f(1)", "console.log($A)"],
}  # fmt: skip


@pytest.fixture
def samples(project):
    for extension, sources in SOURCES.items():
        for number, source in enumerate(sources):
            project.write(f"{extension}/{number}.{extension}", source + "\n")
    return project


def compare(workbench, arguments, *flags, cwd=None):
    expected = bare.ast_grep(cwd or workbench.roots.cwd, *flags)
    response = workbench.call("ast_grep", arguments | {"maxResults": 10_000})
    assert bare.same_shape(response) == expected, (arguments, response.diagnostics)
    return len(expected)


@pytest.mark.parametrize("strictness", get_args(Strictness))
def test_patterns(samples, workbench, strictness):
    found = 0
    for language, patterns in PATTERNS.items():
        for pattern in patterns:
            arguments = {"pattern": pattern, "language": language, "strictness": strictness}
            flags = [f"--pattern={pattern}", f"--strictness={strictness}"]
            flags += [f"--lang={language}"] if language else []
            found += compare(workbench, arguments, "run", *flags)
    assert found > 30


@pytest.mark.parametrize(
    ("language", "pattern", "selector"),
    [
        ("java", "class Absent { int total = $V; }", "field_declaration"),
        ("py", "absent(total($A), 2)", "integer"),
        ("go", "func absent() { close($C) }", "call_expression"),
    ],
)
def test_the_context_of_a_selector_need_not_be_there(
    samples, workbench, language, pattern, selector
):
    arguments = {"pattern": pattern, "language": language, "selector": selector}
    assert compare(
        workbench, arguments, "run", "-p", pattern, "-l", language, "--selector", selector
    )


@pytest.mark.parametrize("kind", ["call", "call > identifier", "comment"])
def test_kinds(samples, workbench, kind):
    assert compare(workbench, {"kind": kind}, "run", "--kind", kind)


@pytest.mark.parametrize(
    "rule",
    [
        {"pattern": "total($A)"},
        {"any": [{"pattern": "total($A)"}, {"pattern": "other($A)"}]},
        {"any": [{"pattern": "total($A)"}, {"kind": "lambda"}]},
        {"kind": "call", "not": {"pattern": "total($A)"}},
        {"all": [{"kind": "call"}, {"not": {"has": {"pattern": "total"}}}]},
        {"kind": "integer", "inside": {"pattern": "total($$$)", "stopBy": "end"}},
        {"kind": "integer", "inside": {"kind": "call", "stopBy": {"pattern": "absent()"}}},
        {"pattern": {"context": "total($A)", "strictness": "signature"}},
        {"pattern": {"context": "absent(1)", "selector": "integer"}},
        {"kind": "identifier", "regex": "^tot"},
    ],
)
def test_rules(samples, workbench, rule):
    text = json.dumps({"id": "r", "language": "python", "rule": rule})
    arguments = {"command": "scan", "inlineRules": text}
    assert compare(workbench, arguments, "scan", "--inline-rules", text)


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("language", ["py", None])
def test_ignore_files_hidden_files_and_globs(project, workbench, in_git, language):
    for name in (
        *("a.py", ".hidden.py", ".secret.py", ".cache/a.py", ".ci/a.py", ".ci/.b.py", "out/a.py"),
        *("src/a.py", "src/gen.py", "src/.h.py", "src/deep/skip.py", "src/deep/a_test.py"),
        *("src/a.js", "vendor/a.py", "-dash.py", "sp ace/é.py", "line\nbreak.py", "stub.pyi"),
    ):
        project.write(name, "total(1)\n")
    project.write(".gitignore", "out/\ngen.py\n.secret.py\n!.ci\n")
    project.write(".ignore", "vendor\n")
    project.write("src/deep/.gitignore", "skip.py\n")
    (project.root / "link.py").symlink_to("a.py")
    if in_git:
        project.git("init", "-q")
    flags = ["run", "-p", "total($A)", *(["-l", language] if language else [])]
    for paths in (["."], ["src"], ["out", "src/gen.py"], [".cache"]):
        for globs in ([], ["*.py"], ["!*_test.py"], ["src/**", "!**/deep/**"], ["!src", "!.*"]):
            arguments = {"pattern": "total($A)", "language": language}
            arguments |= {"paths": paths, "globs": globs}
            found = compare(workbench, arguments, *flags, *(f"--globs={g}" for g in globs), *paths)
            assert found or globs


def test_a_project_with_its_own_languages_and_rule_paths(project, workbench):
    project.write(
        "sgconfig.yml",
        "ruleDirs: [rules]\nlanguageGlobs: {python: ['*.recipe', '.hook'], tsx: ['*.ts']}\n"
        "languageInjections:\n"
        "- {hostLanguage: js, injected: css, rule: {pattern: 'css`$CONTENT`'}}\n",
    )
    project.write(
        "rules/all.yml",
        "{id: a, language: python, files: ['src/**'], rule: {pattern: total($A)}}\n---\n"
        "{id: b, language: css, rule: {kind: declaration}}\n---\n"
        "{id: c, language: tsx, rule: {pattern: total($A)}}\n",
    )
    for name in ("src/a.recipe", "src/.hook", "src/a.py", "b.py", "src/a.ts"):
        project.write(name, "total(1)\n")
    project.write("src/unused.py", "# ast-grep-ignore\nother(1)\n")
    project.write("src/style.js", "css`a { color: red; }`\n")
    assert compare(workbench, {"command": "scan"}, "scan") >= 5
    inside = workbench.narrowed(None, "src")
    assert compare(inside, {"command": "scan"}, "scan") >= 5
    assert compare(workbench, {"pattern": "total($A)"}, "run", "-p", "total($A)")
    for language, kind in (("py", "call"), ("css", "declaration"), ("tsx", "number")):
        arguments = {"kind": kind, "language": language}
        assert compare(workbench, arguments, "run", "-k", kind, "-l", language)


def test_more_files_than_fit_on_one_command_line(project, workbench):
    folder = "/".join(["d" * 200] * 3)
    number = 2 * execution._argument_budget() // len(folder)
    for index in range(number):
        project.write(f"{folder}/{index}.py", "total(1)\n")
    assert compare(workbench, {"pattern": "total($A)"}, "run", "-p", "total($A)") == number


def test_the_language_table_is_the_binarys(project):

    def run(*arguments):
        command = [bare.find_binary(), "run", *arguments]
        return subprocess.run(command, cwd=project.root, capture_output=True, text=True)

    offered = re.search(r"\[(Bash[^]]*)\]", run("-h").stdout)[1]
    assert re.split(r",\s+", offered.lower()) == list(languages.LANGUAGES)
    for extension in languages.BY_EXTENSION:
        project.write(f"a.{extension}", "a\n")
    seen = re.findall(
        r"a\.(\S+): language=(\w+)", run("-p", "a", "--inspect=entity").stderr.lower()
    )
    assert dict(seen) == languages.BY_EXTENSION
    assert all("invalid" not in run("-p", "a", "-l", name).stderr for name in languages.BY_ALIAS)
