import os
import time

import pytest

from tests.support import codes
from workbench.service.workbench import Workbench

SOURCES = {
    "a.go": 'package a\nfunc f() {\n\tlog.Print("x")\n\tshow(1)\n}\n',
    "a.c": "void f() {\n  show(2);\n  int n = show(3);\n}\n",
    "a.cpp": "void f() {\n  ui::show(4);\n}\n",
    "a.py": "log.Print(5)\n",
}


@pytest.mark.parametrize(
    ("pattern", "language", "captured"),
    [
        ("log.Print($A)", "go", ['"x"']),
        ("$X.Print($A)", None, ['"x"', "5"]),
        ("show($A)", "c", ["2", "3"]),
        ("show($$$A)", None, ["2", "3", "1"]),
        ("ui::show($A)", "cpp", ["4"]),
    ],
)
def test_a_plain_call_matches_calls(project, workbench, pattern, language, captured):
    for name, source in SOURCES.items():
        project.write(name, source)
    response = workbench.call("ast_grep", {"pattern": pattern, "language": language})
    assert [match.captures["A"] for match in response.data.matches] == captured


@pytest.mark.needs("git")
@pytest.mark.parametrize("repository", [".git", ".jj"])
def test_a_remembered_list_of_files_follows_every_change(project, repository):
    project.write("src/a.py", "f(1)\n")
    project.commit()
    with Workbench([project.root], cwd=project.root, long_lived=True) as workbench:

        def total():
            time.sleep(0.06)  # a list is kept only once the folders' times have settled
            first, again = (workbench.call("ast_grep", {"pattern": "f($A)"}) for _ in range(2))
            assert first.data == again.data
            return first.data.total

        assert total() == 1
        project.write("src/new/b.py", "f(2)\n")
        assert total() == 2
        project.write(".gitignore", "new/\n")
        assert total() == 1
        project.write(".gitignore", "")
        assert total() == 2
        project.write(".git/info/exclude", "a.py\n")
        assert total() == 1
        for folder in ("lib/deep", "lib/[s]*", "lib/src", "lib/s"):
            project.write(f"{folder}/c.py", "f(3)\n")
        assert total() == 5
        project.write("lib/s/d.py", "f(4)\n")
        project.write("lib/src/d.py", "f(4)\n")
        assert total() == 7
        (project.root / "lib/deep").rename(project.root / "lib/.hidden")
        assert total() == 6
        project.write("lib/.ignore", "s/\n")
        assert total() == 4
        # In a repository of its own, the outer one's rules do not count.
        project.write("lib/src/inner/a.py", "f(5)\n")
        assert total() == 4
        (project.root / "lib/src" / repository).mkdir()
        assert total() == 5


@pytest.mark.needs("rg")
@pytest.mark.parametrize("tool", ["ast_grep", "ripgrep"])
@pytest.mark.parametrize("name", [".ignore", "src/.ignore"])
def test_an_ignore_file_without_an_end_stops_the_search(project, workbench, tool, name):
    project.write("src/a.py", "f\n")
    os.mkfifo(project.root / name)
    assert codes(workbench.call(tool, {"pattern": "f"})) == ["INVALID_CONFIG"]
