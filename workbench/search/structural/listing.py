"""The files that ast-grep would search, and the languages that each can hold.

Files named on its command line bypass its globs and ignore rules. So that those still count
exactly as they do for bare ast-grep, the list comes from its own walk: asked for a node kind
that no language has, it names every file without opening one.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import NamedTuple

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.process import argument_batches
from workbench.search.structural import languages
from workbench.search.structural.program import AstGrep, complaint, failed
from workbench.search.structural.sgconfig import SgConfig
from workbench.search.structural.trace import traced_files, unreadable_paths

_WALK = ("run", "--kind=no_such_kind", "--inspect=entity")
_PLAIN_PATH = re.compile(r"[\w./@+-]+", re.ASCII)


class FileLanguages(NamedTuple):
    languages: list[str]
    is_one_tree: bool
    """False for a file that can embed other code, as HTML does."""


Files = dict[str, FileLanguages]


class Listed(NamedTuple):
    files: Files
    unreadable: dict[str, str]


class FileLister:
    def __init__(self, ast_grep: AstGrep, sgconfig: SgConfig, globs: Sequence[str]) -> None:
        self.unreadable: dict[str, str] = {}
        self._ast_grep = ast_grep
        self._sgconfig = sgconfig
        self._flags = [f"--globs={glob}" for glob in globs]
        self._chosen_by_glob = any(not glob.startswith("!") for glob in globs)

    def disregard_parent_ignores(self) -> None:
        self._flags.append("--no-ignore=parent")

    def leave_out(self, folders: Iterable[str]) -> None:
        """Spare the walk some folders below the current one. Names like globs are still walked."""
        self._flags += (f"--globs=!/{each}/" for each in folders if _PLAIN_PATH.fullmatch(each))

    def files(self, paths: Sequence[str], wanted: Collection[str] | None) -> Files:
        """Each file with those of the `wanted` languages that it can hold; None wants any."""
        if wanted is None or self._chosen_by_glob:
            names = self._walk(paths)
        else:
            names = self._walk_with_hidden_files(paths, wanted)
        named = set(paths)
        held_by = cache(partial(self._held, wanted))
        held = ((name, held_by(self._own_languages(name), name in named)) for name in sorted(names))
        return {name: found for name, found in held if found.languages}

    def _walk_with_hidden_files(self, paths: Sequence[str], wanted: Collection[str]) -> set[str]:
        """List as ast-grep does once it knows the language: hidden files, no hidden folders."""
        hosts = {*wanted, "html", *self._sgconfig.injected}
        extensions = [ext for ext, name in languages.BY_EXTENSION.items() if name in hosts]
        globs = [f".*.{extension}" for extension in extensions]
        globs += [glob for each in self._sgconfig.language_globs.values() for glob in each]
        with ThreadPoolExecutor(1) as beside:
            reached = beside.submit(self._walk, paths, *(f"--globs={glob}" for glob in globs))
            names = self._walk(paths)
        if hidden := reached.result() - names:
            # Those globs overrode the ignore files, which still have their say.
            names |= hidden & self._walk(paths, "--no-ignore=hidden", "--globs=!.git/")
        return names

    def _own_languages(self, name: str) -> tuple[str, ...]:
        return tuple(self._by_glob(name) or filter(None, [languages.language_of(name)]))

    def _held(
        self, wanted: Collection[str] | None, own: tuple[str, ...], named: bool
    ) -> FileLanguages:
        held = [*own, *(inner for host in own for inner in self._sgconfig.injected.get(host, ()))]
        if "html" in own:
            held += languages.IN_HTML
            if wanted and (named or self._chosen_by_glob or not set(held).isdisjoint(wanted)):
                held += wanted  # <script lang="...">
        searched = [each for each in dict.fromkeys(held) if wanted is None or each in wanted]
        return FileLanguages(searched, is_one_tree=len(held) == 1)

    def _by_glob(self, path: str) -> list[str]:
        if not self._sgconfig.language_globs:
            return []
        from wcmatch.fnmatch import BRACE, DOTMATCH, fnmatch

        name = os.path.basename(path)
        return [
            language
            for language, globs in self._sgconfig.language_globs.items()
            if fnmatch(name, [glob.removeprefix("**/") for glob in globs], flags=BRACE | DOTMATCH)
        ]

    def _walk(self, paths: Sequence[str], *flags: str) -> set[str]:
        lines: list[bytes] = []
        for batch in argument_batches(paths):
            arguments = [*_WALK, *self._flags, *flags]
            finished = self._ast_grep.call(
                arguments, batch, on_lines=lines.extend, merge_stderr=True
            )
            if failed(finished):
                about_globs = b"build glob" in finished.stdout
                raise ToolError(
                    Fault.INVALID_ARGUMENT if about_globs else Fault.INVALID_CONFIG,
                    f"{complaint(finished.stdout)}. "
                    f"Correct {'`globs`' if about_globs else self._sgconfig.config or 'it'}.",
                )
        trace = b"\n".join(lines).decode(errors="replace")
        if "--no-ignore=hidden" not in flags:
            self.unreadable |= unreadable_paths(trace)
        names = {name for name, _, _ in traced_files(trace)}
        for name in [name for name in names if "\ufffd" in name]:
            names.remove(name)
            names.update(_real_names(os.fspath(self._ast_grep.cwd), name))
        return names


def _real_names(cwd: str, printed: str) -> Iterator[str]:
    """The paths that ast-grep prints this way: it replaces bytes that are not UTF-8."""
    if "\ufffd" not in printed:
        yield printed
        return
    above, name = os.path.split(printed)
    for folder in _real_names(cwd, above):
        try:
            entries = os.listdir(os.path.join(cwd, folder))
        except OSError:
            continue
        yield from (os.path.join(folder, each) for each in entries if _as_printed(each) == name)


def _as_printed(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
