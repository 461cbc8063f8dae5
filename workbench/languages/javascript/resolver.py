"""JavaScript and TypeScript: exports, re-exports, namespaces and globals."""

import os

from workbench.languages.catalog import Catalog
from workbench.languages.facts import EXPORTS, FILE, WHOLE, Route
from workbench.languages.javascript.modules import ScriptModules
from workbench.languages.walker import (
    ClassWalker,
    Found,
    Namespace,
    Outcome,
    Target,
    agreed,
    certain,
)

_TYPE_KINDS = ("interface", "type")
# Not `window` or `globalThis`, whose members may be anybody's.
_GLOBALS = frozenset(
    """AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt Blob Boolean
    Buffer CustomEvent DataView Date Error Event EventTarget Float32Array Float64Array FormData
    Function Headers Int8Array Int16Array Int32Array Intl JSON Map Math Number Object Promise Proxy
    RangeError ReadableStream ReferenceError Reflect RegExp Request Response Set String Symbol
    SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array Uint16Array
    Uint32Array WeakMap WeakRef WeakSet WebSocket Worker XMLHttpRequest atob btoa clearImmediate
    clearInterval clearTimeout console crypto decodeURI decodeURIComponent document encodeURI
    encodeURIComponent eval fetch isFinite isNaN localStorage navigator parseFloat parseInt
    performance process queueMicrotask requestAnimationFrame require sessionStorage setImmediate
    setInterval setTimeout structuredClone""".split()  # noqa: SIM905
)


class ScriptWalker(ClassWalker):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._modules = ScriptModules(self)

    def follow(self, path: str, route: Route | None) -> Target:
        if route is None:
            return Outcome.UNKNOWN
        steps = route.steps
        target: Target
        if route.kind == "import":
            folder = os.path.dirname(path)
            key = ("module", folder, route.source)
            target = self.remembered(key, lambda: self._modules.find(folder, route.source))
        elif route.kind == "scope":
            target = self._bound_in(path, route.anchor, steps[0])
            if target is Outcome.MISSING and steps[0] in _GLOBALS:
                return Outcome.EXTERNAL
            steps = steps[1:]
        elif route.kind == "definition":
            target = Found(path, route.anchor)
        else:
            return self.receiver_member(path, route)
        for step in steps:
            target = self._member(target, step)
        return certain(target)

    def called(self, target: Target) -> Target:
        return self._export(target.path, WHOLE) if isinstance(target, Namespace) else target

    def _bound_in(self, path: str, owner: int, name: str) -> Target:
        def find() -> Target:
            table = self.table(path)
            definitions = table.module.definitions
            positions = [
                position
                for position in table.defined.get((owner, name), ())
                if not (
                    definitions[position].is_member or definitions[position].kind in _TYPE_KINDS
                )
            ]
            links = table.links.get((owner, name), ())
            return agreed(
                [self.pick(path, positions), *(self.follow(path, k.route) for k in links)]
            )

        return self.remembered(("name", path, owner, name), find)

    def _member(self, target: Target, name: str) -> Target:
        if isinstance(target, Outcome):
            return certain(target)
        if isinstance(target, Namespace):
            exported = self._export(target.path, name)
            if exported is not Outcome.MISSING:
                return exported
            whole = self._export(target.path, WHOLE)
            if name == "default":  # of a CommonJS module
                return target if whole is Outcome.MISSING else whole
            key = ("whole", target.path, name)
            return self.remembered(key, lambda: self._member(whole, name))
        kind = self.definition(target).kind
        if kind == "class":
            return self.class_member(target, name)
        if kind == "module":
            return self._bound_in(target.path, target.position, name)
        return Outcome.UNKNOWN

    def _export(self, path: str, name: str) -> Target:
        def find() -> Target:
            table = self.table(path)
            if links := table.links.get((EXPORTS, name)):
                return agreed(self.follow(path, link.route) for link in links)
            if (FILE, "*") in table.links:  # the file was skipped
                return Outcome.UNKNOWN
            if name in ("default", WHOLE):
                return Outcome.MISSING
            modules = [
                self.follow(path, link.route) for link in table.links.get((EXPORTS, "*"), ())
            ]
            found = agreed(self._export(m.path, name) for m in modules if isinstance(m, Namespace))
            # Two wildcards cannot both supply a name, so one that is known to settles it.
            is_open = not all(isinstance(module, Namespace) for module in modules)
            return Outcome.UNKNOWN if found is Outcome.MISSING and is_open else found

        return self.remembered(("export", path, name), find)
