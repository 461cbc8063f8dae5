"""Installing the package outside the checkout, and fetching a real codebase to use it on."""

import subprocess
import sys
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
DJANGO = "django==5.2"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def build_wheel(folder):
    """By way of the sdist, which has to be complete too."""
    build = [sys.executable, "-m", "build", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL, cwd=folder)
    (wheel,) = Path(folder).glob("*.whl")
    return wheel


def install(requirement, folder, python=sys.executable):
    """The scripts folder of a new environment that holds the requirement, bytecode compiled."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    scripts = Path(folder) / "bin"
    pinned = ["--constraint", CHECKOUT / "constraints.txt"]
    target = ["--python", scripts / "python"]
    subprocess.run([*PIP, *target, "install", "--compile", *pinned, requirement], check=True)
    return scripts


def unpack_django(folder):
    subprocess.run([*PIP, "download", "--no-deps", "--dest", folder, DJANGO], check=True)
    (wheel,) = Path(folder).glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    wheel.unlink()
    return Path(folder).resolve()
