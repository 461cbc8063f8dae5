"""Which folder an import path means, by go.mod and go.work."""

import os
import re
from functools import cache, cached_property

from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Namespace, Outcome, Target, agreed

_COMMENT = re.compile(r"//[^\n]*")
_DIRECTIVE = re.compile(r"^[ \t]*(module|replace|use)\b[ \t]*(?:\(([^)]*)\)|([^\n]*))", re.M)


class GoModules:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._catalog = explorer.catalog
        self._directives = cache(self._read)
        self._in_reach = cache(self._list_in_reach)

    def find(self, path: str, source: str) -> Target:
        folder = os.path.dirname(path)
        if source.startswith("."):
            return Namespace(os.path.normpath(os.path.join(folder, source)))
        manifest, workspace = self._nearest(path, "go.mod"), self._nearest(path, "go.work")
        for modules in (self._in_reach(manifest, workspace), self._everywhere):
            if (package := self._among(modules, source)) is not Outcome.MISSING:
                return package
        namesakes = self._catalog.folders_named(source.rpartition("/")[2])
        for above in self._explorer.folders_above(path):
            if (vendored := os.path.join(above, "vendor", source)) in namesakes:
                return Namespace(vendored)
        if manifest and self._name(manifest) == "std":
            package_folder = os.path.join(os.path.dirname(manifest), source)
            return Namespace(package_folder) if package_folder in namesakes else Outcome.EXTERNAL
        is_ours = any(
            f"{source}/".startswith(f"{name}/") for name, _ in self._in_reach(manifest, workspace)
        )
        return Outcome.UNKNOWN if is_ours or (namesakes and not manifest) else Outcome.EXTERNAL

    def _among(self, modules: list[tuple[str, str]], source: str) -> Target:
        """The module with the longest name wins."""
        fitting = [
            (len(name), home + source[len(name) :])
            for name, home in modules
            if name and f"{source}/".startswith(f"{name}/")
        ]
        fitting = [
            (length, folder) for length, folder in fitting if self._catalog.sources_in(folder)
        ]
        longest = max(fitting, default=(0, ""))[0]
        return agreed(Namespace(folder) for length, folder in fitting if length == longest)

    def _nearest(self, path: str, name: str) -> str | None:
        above = (os.path.join(folder, name) for folder in self._explorer.folders_above(path))
        return next((each for each in above if each in self._catalog.files_named(name)), None)

    def _read(self, manifest: str) -> dict[str, list[list[str]]]:
        """By keyword: the words of each of its lines."""
        text = (self._catalog.read_manifest(manifest) or b"").decode("utf-8-sig", "replace")
        directives: dict[str, list[list[str]]] = {"module": [], "replace": [], "use": []}
        for keyword, block, line in _DIRECTIVE.findall(_COMMENT.sub("", text)):
            lines = [re.findall(r'"([^"]*)"|(\S+)', each) for each in (block or line).splitlines()]
            directives[keyword] += [
                [quoted or bare for quoted, bare in words] for words in lines if words
            ]
        return directives

    def _name(self, manifest: str) -> str:
        return next((words[0] for words in self._directives(manifest)["module"]), "")

    def _list_in_reach(self, manifest: str | None, workspace: str | None) -> list[tuple[str, str]]:
        """(name, folder) of a module, of its workspace's, and of those that they put in place."""
        modules = {self._name(manifest): os.path.dirname(manifest)} if manifest else {}
        for file in filter(None, (manifest, workspace)):
            for words in self._directives(file)["replace"]:
                if words[-1].startswith((".", "/")):
                    modules[words[0]] = os.path.normpath(
                        os.path.join(os.path.dirname(file), words[-1])
                    )
            for words in self._directives(file)["use"]:
                folder = os.path.normpath(os.path.join(os.path.dirname(file), words[0]))
                modules[self._name(os.path.join(folder, "go.mod"))] = folder
        return list(modules.items())

    @cached_property
    def _everywhere(self) -> list[tuple[str, str]]:
        manifests = self._catalog.files_named("go.mod")
        start = len(self._catalog.root)
        return [
            (self._name(each), os.path.dirname(each))
            for each in manifests
            if "/testdata/" not in each[start:]
        ]
