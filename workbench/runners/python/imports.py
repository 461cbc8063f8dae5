"""Making sure that the tests import these sources: no installed copy, and nothing stale."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path

from workbench.languages.python.manifests import LAYOUT_FILES
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.source_tree import SourceTree

NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".rs")
_SOURCE_FOLDERS = ("src/", "lib/", "python/")
_NOT_PACKAGES = ("test", "tests", "docs", "examples", "scripts", "tools", "setup", "conftest")


def own_modules(tree: SourceTree, root: Path, sources: Iterable[str]) -> dict[str, str]:
    """The file of each module that the project would install, by its dotted name."""
    manifests = "".join(tree.manifests.text(f"{root}/{name}") for name in LAYOUT_FILES)
    modules = {}
    for path in sources:
        relative = path.removeprefix(f"{root}/").removesuffix(".py")
        is_in_source_folder = relative.startswith(_SOURCE_FOLDERS)
        parts = relative.split("/")[is_in_source_folder:]
        is_package = tree.lists(root / parts[0] / "__init__.py")
        is_declared = f'"{parts[0]}"' in manifests.replace("-", "_").replace("'", '"')
        if parts[0] not in _NOT_PACKAGES and (is_in_source_folder or is_package or is_declared):
            modules[".".join(parts).removesuffix(".__init__")] = path
    return modules


def copied_projects(tree: SourceTree, package_folders: Iterable[str]) -> Iterator[Path]:
    """The projects of the work tree, such as workspace members, that are installed as copies."""
    for record in (p for each in package_folders for p in Path(each).glob("*/direct_url.json")):
        text = tree.text(record)
        url = re.search(r'"url": ?"file://([^"]+)"', text)
        if url and not re.search(r'"editable": ?true', text):
            from urllib.parse import unquote

            if tree.below(path := unquote(url[1])):
                yield Path(path)


def installed_copies(
    tree: SourceTree, own: Mapping[str, str], imported: Mapping[str, str]
) -> Iterator[Finding]:
    for name, file in sorted(imported.items()):
        real = os.path.realpath(file)
        is_standard = "/lib/python" in real and "-packages/" not in real
        is_in_tree = tree.lists(real) and "-packages/" not in real
        if (
            name in own
            and real.endswith(".py")
            and not (is_standard or is_in_tree or real == os.path.realpath(own[name]))
        ):
            message = (
                f"The tests imported `{name}` from {real}, so the run says nothing about this "
                "file. Install the project as editable: `pip install -e .`"
            )
            yield Finding(ProofCode.INSTALLED_COPY_TESTED, "error", message, own[name])
            return


def remove_stale_bytecode(sources: Iterable[str], prefix: str | None) -> None:
    """Python trusts a compiled file if the source has the same size and second of modification."""
    by_folder: dict[str, set[str]] = {}
    for path in sources:
        folder, name = os.path.split(path)
        by_folder.setdefault(folder, set()).add(name.removesuffix(".py"))
    for folder, stems in by_folder.items():
        with (
            suppress(OSError),
            os.scandir(prefix + folder if prefix else f"{folder}/__pycache__") as entries,
        ):
            for entry in entries:
                stem = entry.name.partition(".")[0]
                if stem not in stems or not entry.name.endswith(".pyc"):
                    continue
                if entry.stat().st_mtime_ns <= os.stat(f"{folder}/{stem}.py").st_ctime_ns:
                    os.unlink(entry.path)


def outdated_extensions(tree: SourceTree, root: Path, built: Set[str]) -> Iterator[Finding]:
    """`built` are the compiled modules that the tests imported from the work tree."""
    times = [os.stat(path).st_mtime_ns for path in built if os.path.exists(path)]
    sources = (path for path in tree.own_files(root) if path.endswith(NATIVE_SUFFIXES))
    changed = (path for path in sources if path in tree.uncommitted) if times else ()
    for path in changed:
        if os.stat(path).st_mtime_ns > max(times):
            message = (
                f"The tests import {os.path.basename(min(built))}, which was built before this "
                "file was last written, so the run says nothing about it. Build again, then rerun."
            )
            yield Finding(ProofCode.OUTDATED_BUILD_TESTED, "error", message, path)
            return
