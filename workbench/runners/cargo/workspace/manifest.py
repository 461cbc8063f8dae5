"""What `cargo metadata` omits, and what must be known before cargo may start."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from workbench.core import toml
from workbench.core.file_io import read_or_empty
from workbench.core.untyped_data import Table, table

MAX_TOML_BYTES = 16 * 1024 * 1024
DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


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


def has_harness(manifest: str, kind: str, name: str) -> bool:
    if "harness" not in (text := read_text(manifest)):
        return True
    content = parse_toml(text)
    if kind == "lib":
        return table(content, "lib").get("harness") is not False
    return all(
        t.get("harness") is not False for t in tables(content, kind) if t.get("name") == name
    )


def dependency_paths(manifest: Path) -> Iterator[Path]:
    """The folders that a manifest's path dependencies and patches name."""
    content = read_toml(manifest)
    platforms = [table(content, "target", name) for name in table(content, "target")]
    groups = [table(holder, name) for holder in (content, *platforms) for name in DEPENDENCY_TABLES]
    groups += [table(content, "patch", name) for name in table(content, "patch")]
    for group in groups:
        for name in group:
            if isinstance(path := table(group, name).get("path"), str) and "\0" not in path:
                yield manifest.parent / path


def line_of(path: str | Path, word: str) -> int | None:
    """The first line that holds a word outside a comment."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return next((number for number, line in lines if word in line.partition("#")[0]), None)
