"""What `cargo metadata` omits, and what must be known before cargo may start."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from workbench.core import toml
from workbench.core.file_io import read_or_empty
from workbench.core.untyped_data import Table

MAX_TOML_BYTES = 16 * 1024 * 1024


def read_text(path: str | Path) -> str:
    return read_or_empty(path, MAX_TOML_BYTES).decode("utf-8-sig", errors="replace")


def read_toml(path: str | Path) -> Table:
    """Empty when the file is absent or broken: cargo words that fault better."""
    return parse_toml(read_text(path))


@lru_cache(maxsize=256)
def parse_toml(text: str) -> Table:
    try:
        return toml.parse_toml(text)
    except ValueError:
        return {}


def strings(parent: Table, key: str) -> list[str]:
    value = parent.get(key)
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def tables(parent: Table, key: str) -> list[Table]:
    value = parent.get(key)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def locked_packages(root: Path) -> dict[tuple[str, str], set[str]]:
    """The names that each package of Cargo.lock depends on, by its name and version."""
    packages: dict[tuple[str, str], set[str]] = {}
    for entry in tables(read_toml(root / "Cargo.lock"), "package"):
        key = str(entry.get("name")), str(entry.get("version"))
        needs = (each.split(" ")[0] for each in strings(entry, "dependencies"))
        packages.setdefault(key, set()).update(needs)
    return packages


def by_path(entries: Iterable[tuple[str, Table]], base: Path) -> Iterator[tuple[str, Path]]:
    """The package and the folder of those dependencies or patches that name a path."""
    for key, entry in entries:
        if isinstance(path := entry.get("path"), str) and "\0" not in path:
            yield str(entry.get("package", re.split("[:@]", key)[0])), base / path


def line_of(path: str | Path, word: str) -> int | None:
    """The first line that holds a word outside a comment."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return next((number for number, line in lines if word in line.partition("#")[0]), None)
