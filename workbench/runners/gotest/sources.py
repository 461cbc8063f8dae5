"""What a Go module's sources say: their tests, their build constraints and their imports."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from glob import glob
from operator import itemgetter
from pathlib import Path

import msgspec

from workbench.core.closure import closure
from workbench.languages.go.modules import GoModules, package_folders
from workbench.languages.go.suites import GoTestReader, is_test_file
from workbench.proof.declared import SourceTest, source_test
from workbench.proof.named_paths import climbing_paths, existing, prose_in_named_folders
from workbench.proof.source_tree import SourceTree

_PLATFORMS = frozenset(
    """aix android darwin dragonfly freebsd hurd illumos ios js linux netbsd openbsd plan9 solaris
    wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64
    s390x wasm""".split()  # noqa: SIM905
)
_OF_THE_MACHINE = re.compile(r"unix|cgo|gc|gccgo|race|msan|asan|go1\.\d+|goexperiment\.\w+")
_IMPORTS = re.compile(r"^import\s*(\((?:[^)/]|//.*|/)*\)|.*)", re.M)
_BUILT_BESIDE_GO = (".c", ".cc", ".cpp", ".h", ".s", ".S", ".syso")
_READS_SOURCES = ("os/exec", "go/parser", "go/build", "golang.org/x/tools/go/packages")
_LOWER_CASE_TEST = re.compile(r"^func (test[A-Z_]\w*)\(\w+ \*testing\.T\)", re.M)


class GoFile(msgspec.Struct, array_like=True):
    imports: list[str]
    constraint: str
    embeds: list[str]
    named: list[str]
    names_sources: bool
    tests: list[SourceTest]
    lower_case: dict[str, int]
    """The line of each function that would be a test with a capital T, and is not used here."""


def _read(path: str, source: bytes) -> GoFile:
    text = source.decode("utf-8-sig", errors="replace")
    imports = [
        name for block in _IMPORTS.findall(text) for name in re.findall(r'["`]([^"`]+)["`]', block)
    ]
    constraint = re.search(r"^//(?:go:build| \+build) (.*)", text.partition("\npackage ")[0], re.M)
    embeds = [
        word.strip('"`').removeprefix("all:")
        for line in re.findall(r"(?m)^\s*//go:embed (.*)", text)
        for word in line.split()
    ]
    has_tests = "testing" in imports or "func Example" in text
    unused = (
        m
        for m in _LOWER_CASE_TEST.finditer(text)
        if len(re.findall(rf"\b{m[1]}\b", re.sub("//.*", "", text))) == 1
    )
    return GoFile(
        imports,
        constraint[1].strip() if constraint else "",
        embeds,
        climbing_paths(text),
        bool(re.search(r'(Read\w+|Open|Glob|HasSuffix|Ext)\(.*\.go"', text)),
        list(map(source_test, GoTestReader("go").read(source).tests)) if has_tests else [],
        {match[1]: text.count("\n", 0, match.start()) + 1 for match in unused},
    )


def is_for_another_platform(path: str, constraint: str) -> bool:
    """Whether what keeps a file out of a build is the machine, and not a tag of the project's."""
    suffix = os.path.basename(path).removesuffix(".go").removesuffix("_test").split("_")[1:][-1:]
    return not (own_tags(constraint) if constraint else _PLATFORMS.isdisjoint(suffix))


def own_tags(constraint: str) -> list[str]:
    tags = re.findall(r"[\w.]+", constraint)
    return [tag for tag in tags if not (tag in _PLATFORMS or _OF_THE_MACHINE.fullmatch(tag))]


def _files_in(folder: str, *suffixes: str) -> list[str]:
    """Go builds what git ignores too, such as generated code."""
    try:
        return sorted(f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(suffixes))
    except OSError:
        return []


class GoModule:
    """A package is named by its folder."""

    def __init__(self, tree: SourceTree, root: Path) -> None:
        self._tree, self.root = tree, root
        modules = GoModules(tree.manifests, str(tree.root))
        self.name = modules.name(f"{root}/go.mod")
        used = (each for each in modules.used_in(str(root)) if tree.below(each[1]))
        self._modules = [(self.name, str(root)), *used, *modules.everywhere]
        inner = (path for path in tree.below(root) if path.endswith("/go.mod"))
        nested = tuple(path.removesuffix("go.mod") for path in inner if path != f"{root}/go.mod")
        start = len(str(root))
        own = (p for p in tree.below(root) if p.endswith(".go") and not p.startswith(nested))
        folders = {
            os.path.dirname(p) for p in own if not re.search("/(testdata|vendor)/", p[start:])
        }
        paths = (path for folder in sorted(folders) for path in _files_in(folder, ".go"))
        self.files = tree.facts(root, "go-files-2", GoFile, paths, _read)

    def folder_of(self, package: str) -> str | None:
        """The folder of an import path, if that lies in the work tree."""
        fitting = package_folders(self._modules, package)
        return max(fitting, key=itemgetter(0))[1] if fitting else None

    @cached_property
    def sources(self) -> dict[str, GoFile]:
        """Its files, and those of the packages in other modules here that it builds."""
        files, own = dict(self.files), set(map(os.path.dirname, self.files))

        def imported_by(folder: str) -> Iterator[str]:
            for path in _files_in(folder, ".go"):
                if not (folder in own or is_test_file(path)):
                    files[path] = _read(path, self._tree.read(path))
                yield from filter(
                    None, map(self.folder_of, files[path].imports if path in files else ())
                )

        closure(own, imported_by)
        return files

    def inputs(self) -> Iterator[str]:
        yield from prose_in_named_folders(self._tree, self.root, self.sources)
        for folder in set(map(os.path.dirname, self.sources)):
            yield from _files_in(folder, *_BUILT_BESIDE_GO)
        for path, file in self.sources.items():
            folder = os.path.dirname(path)
            yield path
            yield from existing(file.named, folder, str(self._tree.root))
            if path not in self.files:
                yield from (f"{each}/go.mod" for each in self._tree.upwards(Path(folder)))
            for pattern in file.embeds:
                for match in glob(pattern, root_dir=folder, include_hidden=True):
                    yield (top := f"{folder}/{match}")
                    yield from (f"{at}/{name}" for at, _, names in os.walk(top) for name in names)

    def opaque_packages(self) -> set[str]:
        """Those whose tests may start a program that is built from the sources, or read them."""
        tests = (path for path in self.files if is_test_file(path))
        starters = {
            path
            for path, file in self.sources.items()
            if not set(file.imports).isdisjoint(_READS_SOURCES)
            or (file.names_sources and is_test_file(path))
        }
        return self.packages_using(starters) & set(map(os.path.dirname, tests))

    def packages_using(self, changed: Iterable[str]) -> set[str]:
        """The packages whose build or tests take in one of these files."""
        users: dict[str | None, list[str]] = {}
        for path, file in self.sources.items():
            for name in file.imports:
                users.setdefault(self.folder_of(name), []).append(path)
        taken = closure(
            changed, lambda p: () if is_test_file(p) else users.pop(os.path.dirname(p), ())
        )
        return set(map(os.path.dirname, taken)).intersection(map(os.path.dirname, self.files))
