"""`go test`: failures, and selection by packages."""

import subprocess

import pytest

from tests.runners.projects import counts, edit, evidence, gaps, run, verdict, write_all
from tests.support import codes

pytestmark = pytest.mark.needs("go")

MODULE = "module example.com/m\n\ngo 1.19\n"


def go_test(package, body, *imports):
    listed = "".join(f'\t"{name}"\n' for name in ("testing", *imports))
    return f"package {package}\n\nimport (\n{listed})\n\nfunc TestIt(t *testing.T) {{\n{body}\n}}\n"


def test_a_failure_is_enough_to_act_on(project, workbench):
    table = (
        'for _, s := range []string{"a b", "f(1)"} {\nt.Run(s, func(t *testing.T) {\n'
        'if s != "a b" { t.Errorf("got %s", s) }\n})\n}'
    )
    files = {
        "go.mod": MODULE,
        "a/é_test.go": "\ufeff" + go_test("a", table).replace("\n", "\r\n"),
        "b/b.go": "package b\n\nfunc First(s []int) int { return s[0] }\n",
        "b/b_test.go": go_test("b", "First(nil)"),
        "c/c_test.go": go_test("c", "missing()"),
        "c/c_windows_test.go": go_test("c", "").replace("TestIt", "TestWindows"),
    }
    write_all(project, files)
    response = run(workbench)
    failures = {each.id: each for each in response.data.failures}
    places = {
        name: (each.path.removeprefix(f"{project.root}/"), each.line)
        for name, each in failures.items()
    }
    assert places == {
        "a::TestIt/f(1)": ("a/é_test.go", 10),
        "b::TestIt": ("b/b.go", 3),
        "c": ("c/c_test.go", 8),
    }
    assert "got f(1)" in failures["a::TestIt/f(1)"].message
    assert "index out of range" in failures["b::TestIt"].message
    assert gaps(response) == {"TestIt": ("unreached", "info"), "TestWindows": ("platform", "info")}
    again = subprocess.run(
        failures["a::TestIt/f(1)"].rerun + " -v",
        shell=True,
        cwd=project.root,
        capture_output=True,
        text=True,
    )
    assert ("--- FAIL: TestIt/f(1)" in again.stdout, "a_b" in again.stdout) == (True, False)


def test_a_failure_that_test_main_hides_is_refused(project, workbench):
    main = "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"
    write_all(project, {"go.mod": MODULE, "a_test.go": go_test("m", 't.Fatal("no")', "os") + main})
    assert codes(run(workbench)) == ["TESTS_FAILED", "RUNNER_FAILED"]


def test_packages_are_selected_by_their_imports_across_modules(project, workbench):
    files = {
        "app/go.mod": MODULE
        + "require example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n",
        "lib/go.mod": "module example.com/lib\n\ngo 1.19\n",
        "lib/lib.go": "package lib\n\nconst One = 1\n",
        "app/base/base.go": 'package base\n\nimport "example.com/lib"\n\nconst One = lib.One\n',
        "app/top/top_test.go": go_test(
            "top", "if base.One != 1 { t.Fail() }", "example.com/m/base"
        ),
        "app/other/other_test.go": go_test("other", ""),
    }
    write_all(project, files)
    assert (run(workbench).diagnostics, len(evidence(workbench).data.projects)) == ([], 1)
    edit(project, "lib/lib.go", "= 1", "= 2")
    assert verdict(workbench) == "stale"
    assert counts(run(workbench, affected=True)) == (0, 1, 0)
    edit(project, "lib/lib.go", "= 2", "= 2 - 1")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.spared, response.data.basis) == (
        (1, 0, 0),
        1,
        "affected",
    )
    project.write("app/other/testdata/case.txt", "")
    assert counts(run(workbench, affected=True)) == (2, 0, 0)


@pytest.mark.needs("git")
def test_a_changed_file_that_no_build_compiled_is_named(project, workbench):
    write_all(project, {"go.mod": MODULE, "a_test.go": go_test("m", "")})
    project.commit()
    project.write("built.go", "//go:build !windows\n\npackage m\n")
    left_out = project.write("b_windows.go", "package m\n\nvar B int = true\n")
    assert [(each.code, each.path) for each in run(workbench).diagnostics] == [
        ("CODE_NOT_COMPILED", str(left_out))
    ]
