"""macOS's file system, simulated: names match whatever their case or the form of their accents."""

import os
from pathlib import Path
from unicodedata import normalize

import pytest

from workbench.core.cancel import CancelToken
from workbench.core.git import Git
from workbench.core.roots import Roots

APART = normalize("NFD", "café.py")


@pytest.fixture
def forgiving_disk(project, monkeypatch):
    project.write(f"Src/{APART}", "")
    stored = [project.root, *project.root.parents, *project.root.rglob("*")]
    names = {normalize("NFD", str(path)).casefold() for path in stored}
    monkeypatch.setattr(os.path, "lexists", lambda p: normalize("NFD", str(p)).casefold() in names)


def test_a_path_in_another_case_is_inside_the_roots(project, forgiving_disk):
    roots = Roots.choose([], Path(str(project.root).upper()))
    assert roots.own == (project.root,)
    assert roots.resolve("src/CAFÉ.py").path == project.root / "Src" / APART
    assert roots.resolve("src/New.py", must_exist=False).path == project.root / "Src/New.py"


@pytest.mark.needs("git")
def test_gits_composed_names_lead_to_the_stored_ones(project, forgiving_disk):
    git = Git(project.root, CancelToken())
    assert git.paths(["Src/café.py".encode()]) == [project.root / "Src" / APART]


def test_where_case_counts_both_spellings_stay_apart(project):
    paths = [project.write(name, "") for name in ("a.py", "A.PY")]
    if len(os.listdir(project.root)) == 1:
        pytest.skip("this file system ignores case")
    assert [Roots.choose([], project.root).resolve(path).path for path in paths] == paths
