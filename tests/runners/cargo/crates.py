"""Small workspaces, and shorthand for calling the cargo tools."""

import json
import shutil
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

FIXTURES = Path(__file__).parent / "fixtures"
PASSING = "#[test]\nfn passes() {}\n"


def copy_case(name, project):
    shutil.copytree(FIXTURES / name, project.root, dirs_exist_ok=True)
    truth = project.root / "truth.json"
    content = json.loads(truth.read_text())
    truth.unlink()
    return content


def crate(project, folder=".", source=PASSING, manifest="", name=None):
    name = name or (Path(folder).name if folder != "." else "solo")
    head = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write(f"{folder}/Cargo.toml", head + manifest)
    return project.write(f"{folder}/src/lib.rs", source)


def chain(project):
    """app depends on base, and other stands alone."""
    project.write("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["app", "base", "other"]\n')
    project.write(".gitignore", "target\n")
    quick = "[lib]\ndoctest = false\n"
    crate(project, "base", manifest=quick)
    crate(project, "other", manifest=quick)
    crate(project, "app", manifest=quick + '[dependencies]\nbase = { path = "../base" }\n')


def cargo(project, *arguments):
    return subprocess.run(["cargo", *arguments], cwd=project.root, capture_output=True, text=True)


def run_tests(workbench, **arguments):
    return workbench.call("rust_test", {"execute": True, **arguments})


def validate(workbench, **arguments):
    return workbench.call("rust_validation_bundle", {"execute": True, **arguments})


def evidence(workbench, *changed):
    return workbench.call("rust_completion_evidence", {"changedPaths": list(changed)})


def only(response, code):
    (found,) = (each for each in response.diagnostics if each.code == code)
    return found


def time_out_once_written(monkeypatch, path):
    """Move the clock on by a day once a program has got that far, however slow the machine."""

    def monotonic():
        return time.monotonic() + (86_400 if path.exists() and path.read_text() else 0)

    monkeypatch.setattr("workbench.core.process.time", SimpleNamespace(monotonic=monotonic))
