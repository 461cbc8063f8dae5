"""The mirror runs tests on other bytes, and never writes to the user's files."""

import os
import stat
import subprocess
import sysconfig
import venv
from glob import glob
from pathlib import Path

import pytest

from tests.runners.projects import run, write_all
from tests.support import WORKBENCH, wait_until
from workbench.core.response import Response
from workbench.files.file_state import ABSENT, state_of
from workbench.proof.harness import TestSelection as Selection
from workbench.proof.mirror.listing import CannotTell
from workbench.runners.table import projects_at
from workbench.runners.trials import Trials

pytestmark = pytest.mark.needs("git")

TESTS = """\
import os, subprocess, dependency, shop
def test_value(): assert shop.VALUE == 2
def test_writes():
    for path in (dependency.__file__, "linked/data.txt", "own-link", ".env"):
        if "mirror" in os.getcwd(): open(path, "a").write("# written")
def test_settings(): assert open(".env").read().startswith("A=1")
def test_repository():
    assert bool(subprocess.call(["git", "rev-parse"])) == ("mirror" in os.getcwd())
"""


def everything_in(*folders):
    found = {}
    for path in (
        path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts
    ):
        status = path.lstat()
        found[path] = status.st_mtime_ns, stat.S_ISREG(status.st_mode) and path.read_bytes()
    return found


@pytest.fixture
def outside(project, tmp_path):
    """An editable install in a linked environment, and links to data outside and inside."""
    folder = tmp_path.resolve() / "outside"
    venv.create(folder / "env", symlinks=True)
    packages = folder / f"env/lib/python{sysconfig.get_python_version()}/site-packages"
    (packages / "shop.pth").write_text(f"{project.root}/src\n{Path(pytest.__file__).parents[1]}\n")
    (packages / "dependency.py").write_text("")
    (folder / "data.txt").write_text("")
    files = {
        "src/shop.py": "VALUE = 2\n",
        "tests/test_shop.py": TESTS,
        "own.txt": "",
        ".env": "A=1",
    }
    write_all(project, files | {".gitignore": ".venv\n.env\n__pycache__\n"})
    for name, target in (
        (".venv", folder / "env"),
        ("linked", folder),
        ("own-link", project.root / "own.txt"),
    ):
        (project.root / name).symlink_to(target)
    project.commit()
    return folder


def in_mirror(workbench, other, since=0):
    def trial(context):
        found = projects_at(context, None)
        trials = Trials(context, found, since)
        try:
            return Response(
                (trials.run(found.projects[0], other, Selection(), 0), trials.mirror.top), ""
            )
        except CannotTell as error:
            return Response((str(error), None), "")

    response = workbench.perform(trial)
    assert response.ok, response.diagnostics
    return response.data


def test_other_bytes_are_tested_and_nothing_of_the_users_is_written(
    outside, project, workbench, home, monkeypatch
):
    subprocess.run(["git", "init", "-q", str(home)], check=True)
    assert run(workbench).data.passed == 4
    before, source = everything_in(project.root, outside), project.root / "src/shop.py"
    trial, top = in_mirror(workbench, {source: state_of(b"VALUE = 1\n")})
    assert (list(trial.failures), len(trial.passed)) == (["tests/test_shop.py::test_value"], 3)
    assert everything_in(project.root, outside) == before
    assert (os.path.lexists(top / ".env"), top.parents[1].stat().st_mode & 0o077) == (False, 0)

    trial, _ = in_mirror(workbench, {project.root / "own.txt": ABSENT})
    assert trial.failures == {}
    project.cli("forget")
    assert list(home.glob("state/cache/projects/*/*")) == []


def test_a_run_that_loads_the_users_own_sources_tells_nothing(outside, project, workbench):
    halves = str(project.root / "src").partition("/project")
    project.write("conftest.py", f"import sys\nsys.path.insert(0, ''.join({halves!r}))\n")
    assert "still loaded" in in_mirror(workbench, {})[0]


def test_a_project_past_the_limit_is_not_copied(outside, workbench, monkeypatch):
    monkeypatch.setattr("workbench.proof.mirror.listing.MAX_FILES", 3)
    assert "too much to copy" in in_mirror(workbench, {})[0]


def test_no_secret_stays_behind_as_bytecode_or_as_an_earlier_or_untracked_file(
    outside, project, workbench, home
):
    project.write(".gitignore", ".venv\n.env*\n__pycache__\nlocal.py\n")
    write_all(project, {"src/local.py": "KEY = 'hush-hush'\n", "conftest.py": "import local\n"})
    project.commit()
    project.write("untracked key", "hush-hush")
    trial, top = in_mirror(workbench, {project.root / ".env.old": state_of(b"hush-hush")})
    kept = everything_in(top.parents[1]).items()
    assert len(trial.passed) == 4
    assert [path for path, (_, content) in kept if b"hush-hush" in (content or b"")] == []


def test_a_run_sees_its_own_vendor_folder_longer_paths_and_places_to_install(
    outside, project, workbench
):
    checks = f"""\
import os
def test_vendor(): assert os.listdir("vendor") == ["kept.py"]
def test_path(): assert ".{project.root}" == "." + "".join({list(str(project.root))!r})
def test_install(): assert os.environ["PATH"].count(os.environ["GOBIN"]) == 1
"""
    write_all(project, {"vendor/new.py": "", "vendor/kept.py": "", "tests/test_shop.py": checks})
    trial, _ = in_mirror(workbench, {project.root / "vendor/new.py": ABSENT})
    assert (trial.failures, len(trial.passed)) == ({}, 3)


def test_no_secret_stays_behind_after_a_kill(outside, project, home):
    waits = "import os, time\nif 'mirror' in os.getcwd(): time.sleep(60)\n"
    project.write("conftest.py", waits)
    project.commit()
    project.write("src/shop.py", "VALUE = 3\n")

    def copies():
        return glob(f"{home}/state/cache/projects/*/mirror/*/**/.env", recursive=True)

    with subprocess.Popen([*WORKBENCH, "check", "--trust"], cwd=project.root) as checking:
        wait_until(copies)
        checking.kill()
    wait_until(lambda: not copies(), seconds=20)


def test_a_build_is_lent_only_if_it_is_older_than_the_change(outside, project, workbench):
    reads = "def test_built(): assert open('dist/deep/page.js').read() == 'built'\n"
    project.write(".gitignore", ".venv\n.env\n__pycache__\ndist\n")
    write_all(project, {"dist/deep/page.js": "built", "tests/test_shop.py": reads})
    built = max(each.stat().st_ctime for each in project.root.glob("dist/**/*"))
    trial, top = in_mirror(workbench, {}, since=built + 1)
    assert (len(trial.passed), (top / "dist/deep/page.js").exists()) == (1, False)
    assert in_mirror(workbench, {}, since=built)[0].passed == set()


def test_yarn_finds_its_archives_from_the_copy(outside, project, workbench):
    line = '"packageLocation": "{}",\n'.format
    places = ("../cache/a.zip/a/", "./.yarn/__virtual__/b-1/2/cache/b.zip/b/", "./own/")
    project.write(".pnp.cjs", "".join(map(line, places)))
    project.commit()
    top = in_mirror(workbench, {})[1]
    plain, virtual, own = (top / ".pnp.cjs").read_text().split('"')[3::4]
    climbs, _, rest = virtual.removeprefix("./.yarn/__virtual__/b-1/").partition("/")
    found = (top / plain, top / ".yarn" / ("../" * int(climbs)) / rest, top / own)
    cache = project.root.parent / "cache"
    assert [each.resolve() for each in found] == [cache / "a.zip/a", cache / "b.zip/b", top / "own"]
