"""Real test suites, and what `workbench test` adds to their time."""

import os
import resource
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmarks.rows import Row
from tests.installing import PIP
from tests.runners.projects import RUNNERS


class RealSuite(NamedTuple):
    release: str
    needs: str
    options: str = ""


SUITES = {
    "flask": RealSuite(
        "flask==3.1.2", "asgiref greenlet python-dotenv click==8.2.1 werkzeug==3.1.3"
    ),
    # Five tests need the network, and two fail with today's dependencies.
    "httpx": RealSuite(
        "httpx==0.28.1",
        "brotli chardet==5.2.0 click==8.1.8 h2 pygments rich socksio trio trustme "
        "uvicorn zstandard",
        "-m 'not network' -k 'not test_download and not test_write_timeout'",
    ),
    "click": RealSuite("click==8.2.1", ""),
    "more-itertools": RealSuite("more-itertools==10.7.0", ""),
}
RECENT_PYTHON = RUNNERS / "newest/venv/bin/python"


def unpack_suite(name, folder, python=sys.executable, *more_packages):
    """A release's sources and tests, installed as editable in a `.venv` of their own."""
    suite = SUITES[name]
    download = ["download", "--no-deps", "--no-binary", name, "--dest", folder, suite.release]
    subprocess.run([*PIP, *download], check=True)
    (archive,) = Path(folder).glob("*.tar.gz")
    with tarfile.open(archive) as sources:
        sources.extractall(folder)
    root = Path(str(archive).removesuffix(".tar.gz"))
    install_suite(root, python, *suite.needs.split(), *more_packages)
    (root / ".gitignore").write_text(".venv\n__pycache__\n")
    (root / "Makefile").write_text(f"test:\n\tpytest tests {suite.options}\n")
    return root


def install_suite(root, python, *needs):
    subprocess.run([python, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    packages = ["--editable", root, "pytest==8.4.2", *needs]
    subprocess.run([*PIP, "--python", root / ".venv/bin/python", "install", *packages], check=True)
    # Projects of their own, which a plain run leaves out.
    shutil.rmtree(root / "examples", ignore_errors=True)


def plain_pytest(root, *flags):
    """As the Makefile runs it."""
    recipe = (root / "Makefile").read_text().split("\t")[1].strip()
    return ["sh", "-c", f"exec .venv/bin/python -m {recipe} {' '.join(flags)}"]


def cpu_seconds(argv, root, state, stdin=""):
    """Of a program and its children, which other work on the machine changes little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    env = {**os.environ, "WORKBENCH_HOME": str(state), "PYTHONDONTWRITEBYTECODE": ""}
    finished = subprocess.run(argv, cwd=root, env=env, input=stdin, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[-3000:]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(scripts, root, plain, rounds=3):
    """Ours and the plain run. The first round fills the caches of both."""
    state = root.parent / "state"
    commands = [scripts / "workbench", "test"], plain
    pairs = [[cpu_seconds(argv, root, state) for argv in commands] for _ in range(rounds + 1)]
    return map(median, zip(*pairs[1:], strict=True))


def overhead_of_tests(scripts, folder):
    for label, python in (("this Python", sys.executable), ("the recent Python", RECENT_PYTHON)):
        version = subprocess.check_output([python, "-V"], text=True).strip()
        root = unpack_suite("flask", folder / label, python)
        ours, plain = compare(scripts, root, plain_pytest(root))
        # Before 3.12, recording what each test runs has a limit of its own.
        factor = 2.6 if version.startswith("Python 3.11") else 1.1
        yield Row(f"`test` on Flask, {version}, CPU", ours, "pytest", plain, factor, 1.0)
    for runner, arguments in (("vitest", ["run", "--globals"]), ("jest", [])):
        root = _script_project(folder / runner / "project", " ".join([runner, *arguments]))
        ours, plain = compare(scripts, root, [root / "node_modules/.bin" / runner, *arguments], 3)
        yield Row(f"`test` on 1,000 {runner} tests, CPU", ours, runner, plain, 1.1, 1.0)
    os.environ["PATH"] += f"{os.pathsep}{RUNNERS}/go/bin"
    os.environ["GOCACHE"] = str(RUNNERS / "go-build")
    root = _go_project(folder / "go" / "project")
    ours, plain = compare(scripts, root, ["go", "test", "-count=1", "./..."])
    yield Row("`test` on 1,000 Go tests, CPU", ours, "go test", plain, 1.1, 1.0)


def cost_of_lines(scripts, folder):
    """What noting the lines of five changed files adds to a run of all the tests."""
    os.environ["PATH"] += f"{os.pathsep}{RUNNERS}/go/bin"
    os.environ["GOCACHE"] = str(RUNNERS / "go-build")
    yield _with_changes(
        scripts, unpack_suite("flask", folder / "flask", RECENT_PYTHON), "src/*/*.py"
    )
    for script in ("vitest run --globals", "jest"):
        root = _script_project(folder / script.split()[0] / "project", script)
        for number, test in enumerate(sorted(root.glob("*.test.js"))):
            (root / f"m{number}.js").write_text("globalThis.twice = (n) => 2 * n;\n")
            load = f"require('./m{number}.js')" if script == "jest" else f"import './m{number}.js'"
            test.write_text(f"{load};\n{test.read_text()}")
        yield _with_changes(scripts, root, "m*.js")
    yield _with_changes(scripts, _go_project(folder / "go" / "project"), "*/p.go")


def _with_changes(scripts, root, pattern):
    files = sorted(root.glob(pattern), key=lambda file: -file.stat().st_size)[:5]
    commit = "git -c user.name=a -c user.email=a@example.com commit -qm start"
    subprocess.run(f"git init -q && git add -A && {commit}", shell=True, cwd=root, check=True)
    command, state, pairs = [scripts / "workbench", "test"], root.parent / "state", []
    for _ in range(4):
        for file in files:
            file.write_bytes(file.read_bytes() + b"\n")
        watched = cpu_seconds(command, root, state)
        subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
        pairs.append((watched, cpu_seconds(command, root, state)))
    ours, plain = map(median, zip(*pairs[1:], strict=True))
    return Row(f"Noting changed lines, {root.parent.name}, CPU", ours, "no change", plain, 1.2)


def _go_project(root):
    for number in range(20):
        tests = (
            f"func Test{n}(t *testing.T) {{ if Twice({n}) != {2 * n} {{ t.Fail() }} }}\n"
            for n in range(50)
        )
        folder = root / f"p{number}"
        folder.mkdir(parents=True)
        (folder / "p.go").write_text("package p\n\nfunc Twice(n int) int { return 2 * n }\n")
        (folder / "p_test.go").write_text('package p\n\nimport "testing"\n\n' + "".join(tests))
    (root / "go.mod").write_text("module example.com/m\n\ngo 1.19\n")
    return root


def _script_project(root, script):
    root.mkdir(parents=True)
    (root / "node_modules").symlink_to(RUNNERS / "newest/node_modules")
    (root / "package.json").write_text(f'{{"scripts": {{"test": "{script}"}}}}')
    for number in range(20):
        tests = (
            f"test('t{n}', () => {{ expect({n} + {number}).toBe({n + number}); }});\n"
            for n in range(50)
        )
        (root / f"file{number}.test.js").write_text("".join(tests))
    return root
