"""What a Python project's manifests say: where its packages lie, what it needs, and its tools."""

import re
from collections.abc import Iterable
from pathlib import Path

from workbench.core.untyped_data import table
from workbench.languages.manifests import Manifests

LAYOUT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
PYTEST_SETTINGS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)

_LISTS_DEPENDENCIES = re.compile(
    r"/(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|[^/]*requirements[^/]*\.(txt|in)"
    r"|requirements/[^/]+)$"
)
_LISTED = re.compile(r"^package_dir\s*=((?:.*\n?)(?:[ \t]+.*\n?)*)", re.M)
_WRITTEN = re.compile(r"package_dir\s*=\s*\{([^}]*)")
_ENTRY = re.compile(r"""["']?(?<![\w.])([\w.]*)["']?[ \t]{0,80}[=:][ \t]*["']?([\w./-]+)""")


def declares(manifests: Manifests, files: Iterable[str | Path], package: str) -> bool:
    """Whether any manifest among some files names a package, however it spells the name."""
    name = re.compile("[-_.]".join(map(re.escape, re.split("[-_.]", package))), re.I)
    paths = filter(_LISTS_DEPENDENCIES.search, map(str, files))
    return any(name.search(manifests.text(path)) for path in paths)


def configures_pytest(manifests: Manifests, folder: Path) -> bool:
    present = (name for name in PYTEST_SETTINGS if (folder / name).is_file())
    section = re.compile(r"^\[(tool[.:])?pytest\b", re.M)
    return any("pytest" in n or section.search(manifests.text(f"{folder}/{n}")) for n in present)


def package_folders(manifests: Manifests, path: str) -> list[tuple[str, str]]:
    """Each package that a manifest places, with its folder. A folder of packages has no name."""
    if not path.endswith(".toml"):
        found = (_LISTED if path.endswith(".cfg") else _WRITTEN).search(manifests.text(path))
        return _ENTRY.findall(found[1]) if found else []
    tool = table(manifests.settings(path), "tool")
    places = [*table(tool, "setuptools", "package-dir").items()]
    homes = [
        *_listed(table(tool, "setuptools", "packages", "find").get("where")),
        *_listed(table(tool, "pytest", "ini_options").get("pythonpath")),
        *(table(each).get("from") for each in _listed(table(tool, "poetry").get("packages"))),
        *(
            str(each).rpartition("/")[0]
            for each in _listed(table(tool, "hatch", "build", "targets", "wheel").get("packages"))
        ),
        table(tool, "pdm", "build").get("package-dir"),
        table(tool, "maturin").get("python-source"),
    ]
    places += [("", home) for home in homes]
    return [(package, folder) for package, folder in places if folder and isinstance(folder, str)]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
