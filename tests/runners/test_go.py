"""`go test`: failures, and selection by packages."""

import subprocess
from pathlib import Path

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
def test_changed_code_is_proven_only_by_a_build_that_takes_it_in(project, workbench):
    def told(response):
        return {Path(d.path).name: d.severity for d in response.diagnostics}

    unchanged = "//go:build old\n\npackage m\n"
    write_all(project, {"go.mod": MODULE, "a_test.go": go_test("m", ""), "old.go": unchanged})
    project.commit()
    project.write("b_windows.go", "package m\n\nvar B int = true\n")
    for name, tags in {"built": "!windows", "both": "plan9 && extra", "gen": "ignore"}.items():
        project.write(f"{name}.go", f"//go:build {tags}\n\npackage m\n")
    elsewhere = dict.fromkeys(("b_windows.go", "both.go", "gen.go"), "warning")
    response = run(workbench)
    assert (told(response), response.data.verdict) == (elsewhere, "proven")

    project.write("tagged.go", "//go:build extra && !plan9\n\npackage m\n\nvar T int = true\n")
    response = run(workbench, affected=True)
    assert (told(response), verdict(workbench)) == (elsewhere | {"tagged.go": "error"}, "not run")
    (failure,) = run(workbench, features=["extra"], affected=True).data.failures
    assert "-tags=extra" in failure.rerun
    edit(project, "tagged.go", "true", "1")
    assert run(workbench, features=["extra"]).data.verdict == "proven"
    assert run(workbench).data.verdict == "proven"


@pytest.mark.needs("git")
def test_ignored_sources_and_data_outside_the_module_count(project, workbench):
    reading = (
        'if _, e := os.Stat(path.Join("..", "shared", "cases")); e != nil || N != 1 { t.Fail() }'
    )
    files = {
        ".gitignore": "*_gen.go\n*.out\n",
        "app/Makefile": "test:\n\tgo test -vet off -outputdir ./ ./...\n",
        "app/go.mod": MODULE,
        "app/a_gen.go": "package m\n\nconst N = 1\n",
        "app/a_test.go": go_test("m", reading, "os", "path"),
        "shared/cases/a.json": "1",
    }
    write_all(project, files)
    project.commit()
    assert run(workbench).diagnostics == []
    project.write("shared/unrelated.json", "")
    assert verdict(workbench) == "proven"
    added = project.write("shared/cases/b.json", "")
    assert verdict(workbench) == "stale"
    added.unlink()
    edit(project, "app/a_gen.go", "1", "2")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)


def test_a_test_that_reads_sources_always_runs(project, workbench):
    reading = 'if text, _ := os.ReadFile("../b/b.go"); len(text) > 10 { t.Fail() }'
    files = {"go.mod": MODULE, "a/a_test.go": go_test("a", reading, "os"), "b/b.go": "package b\n"}
    write_all(project, files)
    assert run(workbench).data.verdict == "proven"
    project.write("b/b.go", "package b // Longer.\n")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)


def test_prose_counts_in_a_folder_that_the_code_names(project, workbench):
    reading = 'if pages, _ := os.ReadDir("pages/en"); len(pages) != 1 { t.Fail() }'
    files = {"go.mod": MODULE, "a_test.go": go_test("a", reading, "os"), "pages/en/a.md": ""}
    write_all(project, files | {"docs/a.md": ""})
    run(workbench)
    project.write("docs/a.md", "words")
    assert verdict(workbench) == "proven"
    project.write("pages/en/b.md", "")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)


def test_one_more_failing_row_makes_another_message(project, workbench):
    details = r"\n." * 9

    def message(first_row):
        body = f'for i := {first_row}; i < 3; i++ {{ t.Errorf("got %d{details}", i) }}'
        write_all(project, {"go.mod": MODULE, "a_test.go": go_test("a", body)})
        return run(workbench).data.failures[0].message

    last_row = message(2)
    assert last_row.startswith("a_test.go:8: got 2\n")
    assert message(0) == f"{last_row}\n(and 2 before)"
