import pytest

from tests.edits.trees import tree_of
from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks


@pytest.fixture
def rewrite(workbench):
    def call(pattern="old($$$A)", replacement="new($$$A)", **arguments):
        given = {"pattern": pattern, "replacement": replacement, "apply": True, **arguments}
        return workbench.call("rewrite", given)

    return call


def test_without_apply_the_patch_is_the_answer(project, rewrite):
    path = project.write("a.py", "x = old(1, 2)\n")
    project.write("notes.md", "old(1)\n")
    response = rewrite(apply=False)
    assert (response.ok, response.data.applied) == (True, False)
    assert [(file.path, file.patch) for file in response.data.files] == [
        (str(path), "@@ -1,1 +1,1 @@\n-x = old(1, 2)\n+x = new(1, 2)")
    ]
    assert path.read_text() == "x = old(1, 2)\n"


def test_a_bom_line_ends_accents_and_the_mode_stay(project, rewrite):
    path = project.write("é b.py", "\ufeffold('é')\r\nif x:\r\n    old(2)\r\ny = 1")
    path.chmod(0o750)
    assert rewrite(replacement="first()\nnew($$$A)").ok
    expected = "\ufefffirst()\r\nnew('é')\r\nif x:\r\n    first()\r\n    new(2)\r\ny = 1"
    assert (path.read_bytes().decode(), path.stat().st_mode & 0o777) == (expected, 0o750)


def test_language_paths_and_globs_narrow_it(project, rewrite):
    for name in ("src/a.py", "src/a.js", "src/skip.py", "other/a.py"):
        project.write(name, "old(1)\n")
    response = rewrite(language="python", paths=["src"], globs=["!skip.py"])
    assert [file.path for file in response.data.files] == [str(project.root / "src/a.py")]


@pytest.mark.parametrize("name", ["b.py", "b.ts"])
def test_a_new_syntax_error_in_one_file_refuses_them_all(project, rewrite, name):
    project.write("a.py", "old(1)\n")
    project.write(name, "old()\n")
    before = tree_of(project)
    assert set(codes(rewrite(replacement="x = $$$A"))) == {"SYNTAX_ERROR"}
    assert tree_of(project) == before
    preview = rewrite(replacement="x = $$$A", apply=False)
    assert (preview.ok, set(codes(preview))) == (True, {"SYNTAX_ERROR"})


@pytest.mark.parametrize("replacement", ["new($B)", "new($A)", "new($$$)"])
def test_a_variable_that_would_vanish_is_refused(project, rewrite, replacement):
    project.write("a.py", "old(1)\n")
    assert codes(rewrite(replacement=replacement)) == ["INVALID_ARGUMENT"]


def test_a_match_inside_another_is_told(project, rewrite):
    path = project.write("a.py", "old(old(1))\n")
    assert codes(rewrite()) == ["NESTED_MATCHES"]
    assert (codes(rewrite()), path.read_text()) == ([], "new(new(1))\n")
    assert project.cli("rewrite", "old($A)", "new($A)").returncode == 1


def test_it_stays_inside_the_project_and_out_of_ignored_files(project, rewrite, home, monkeypatch):
    (library := home / "library").mkdir()
    (library / "a.py").write_text("old(1)\n")
    monkeypatch.setenv("TRACE_PATH", str(library))
    assert codes(rewrite(paths=[str(library)])) == ["PATH_OUTSIDE_ROOTS"]
    project.write(".gitignore", "secret.py\n")
    project.write("secret.py", "old(1)\n")
    assert "is ignored" in rewrite(paths=["secret.py"]).diagnostics[0].message


def test_a_repository_that_git_refuses_is_named_as_the_cause(project, rewrite, monkeypatch):
    path = project.write("a.py", "old(1)\n")
    project.commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    [refusal] = rewrite().diagnostics
    assert "safe.directory" in refusal.message
    assert path.read_text() == "old(1)\n"


def test_inside_a_turn_the_files_are_the_agents_edits(turns, project, rewrite, workbench):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    path = project.write("a.py", "old(1)\n")
    agent = turns.other("agent")
    turn = agent.begin().data.turn
    assert rewrite(replacement="BAD($$$A)").data.turn == turn
    assert "a.py:BAD(1)" in agent.end().data.follow_up
    [logged] = turns.log()
    assert [(file.origin, file.owner) for file in logged.files] == [("reported", "own")]
    assert workbench.call("undo", {"apply": True}).ok
    assert path.read_text() == "old(1)\n"


def test_outside_a_turn_it_is_what_undo_takes_first(turns, project):
    turns.begin()
    path = turns.project.write("a.py", "old(1)\n")
    turns.end()
    assert project.cli("rewrite", "old($A)", "new($A)", "--apply").returncode == 0
    assert (path.read_text(), turns.log()[0].kind) == ("new(1)\n", "edit")
    assert project.cli("undo", "--apply").returncode == 0
    assert path.read_text() == "old(1)\n"


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "before", "after"),
    [
        (
            "a.py",
            "old($A)",
            "if c:\n    new(1, $A)",
            'def f():\n    old(["""a\n    b\nc""",\n        2])\n',
            'def f():\n    if c:\n        new(1, ["""a\n    b\nc""",\n            2])\n',
        ),
        (
            "a.py",
            "old($$$A)",
            "new($$$A)",
            "if x:\r\n    old(\r\n        1,  # why\r\n    )\r\n",
            "if x:\r\n    new(\r\n        1,  # why\r\n    )\r\n",
        ),
        (
            "a.go",
            "fmt.Println($A)",
            "flush()\nlog.Print($A)",
            'package a\nfunc f() {\n\tfmt.Println("é")\n}\n',
            'package a\nfunc f() {\n\tflush()\n\tlog.Print("é")\n}\n',
        ),
        ("a.js", "let $A = $B", "const $A = $B", "let a = 1;\n[a]\n", "const a = 1;\n[a]\n"),
        ("a.py", "old($A)", "", "if x:\n    old(1)\n    y = 1\n", "if x:\n    y = 1\n"),
    ],
    ids=["strings", "line breaks", "tabs", "semicolon", "whole line"],
)
def test_the_code_around_and_inside_a_match_keeps_its_form(
    project, rewrite, name, pattern, replacement, before, after
):
    path = project.write(name, before)
    assert (codes(rewrite(pattern, replacement)), path.read_bytes().decode()) == ([], after)


def test_text_that_the_pattern_passes_over_is_not_dropped_silently(project, rewrite):
    project.write("a.js", "let a = 1\nlet b = 2, c = 3\n")
    (note,) = rewrite("let $A = $B", "const $A = $B").diagnostics
    assert (note.code, note.line, "c, 3" in note.message) == ("TEXT_DROPPED", 2, True)
