"""Where pytest's settings stand."""

import re
from pathlib import Path

from workbench.proof.source_tree import SourceTree

SETTINGS_FILES = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


def configures_pytest(tree: SourceTree, folder: Path) -> bool:
    present = [name for name in SETTINGS_FILES if tree.lists(folder / name)]
    section = re.compile(r"^\[(tool[.:])?pytest\b", re.M)
    return any("pytest" in name or section.search(tree.text(folder / name)) for name in present)
