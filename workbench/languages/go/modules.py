"""Which folder an import path means, by go.mod and go.work, for the index and for go's runner."""

import os
import re
from collections.abc import Iterable
from functools import cache

from workbench.languages.manifests import Manifests

_COMMENT = re.compile(r"//[^\n]*")
_DIRECTIVE = re.compile(r"^[ \t]*(module|replace|use)\b[ \t]*(?:\(([^)]*)\)|([^\n]*))", re.M)

Modules = list[tuple[str, str]]
"""The name and the folder of each."""


class GoModules:
    def __init__(self, manifests: Manifests, root: str) -> None:
        self._manifests = manifests
        self._directives = cache(self._read)
        self.used_in = cache(self._list_used)
        self.everywhere: Modules = [
            (self.name(each), os.path.dirname(each))
            for each in manifests.named("go.mod")
            if "/testdata/" not in each[len(root) :]
        ]

    def name(self, manifest: str) -> str:
        return next((words[0] for words in self._directives(manifest)["module"]), "")

    def _read(self, manifest: str) -> dict[str, list[list[str]]]:
        """The words of each line of a manifest, by its keyword."""
        text = self._manifests.text(manifest)
        directives: dict[str, list[list[str]]] = {"module": [], "replace": [], "use": []}
        for keyword, block, line in _DIRECTIVE.findall(_COMMENT.sub("", text)):
            lines = [re.findall(r'"([^"]*)"|(\S+)', each) for each in (block or line).splitlines()]
            directives[keyword] += [
                [quoted or bare for quoted, bare in words] for words in lines if words
            ]
        return directives

    def _list_used(self, folder: str) -> Modules:
        """The module around a folder, its workspace's, and those that they put in place."""
        own, workspace = (self._manifests.above(folder, name)[:1] for name in ("go.mod", "go.work"))
        modules = {self.name(each): os.path.dirname(each) for each in own}
        for file in (*own, *workspace):
            home = os.path.dirname(file)
            for words in self._directives(file)["replace"]:
                if words[-1].startswith((".", "/")):
                    modules[words[0]] = os.path.normpath(os.path.join(home, words[-1]))
            for words in self._directives(file)["use"]:
                used = os.path.normpath(os.path.join(home, words[0]))
                modules[self.name(os.path.join(used, "go.mod"))] = used
        return list(modules.items())


def package_folders(modules: Iterable[tuple[str, str]], source: str) -> list[tuple[int, str]]:
    """Where each module would keep a package, after the length of its name. The longest wins."""
    return [
        (len(name), home + source[len(name) :])
        for name, home in modules
        if name and f"{source}/".startswith(f"{name}/")
    ]
