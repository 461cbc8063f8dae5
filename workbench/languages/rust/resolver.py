"""Rust: paths through modules, `use` items and impl blocks.

Types, values and macros have separate names. A macro's name ends with `!`; otherwise `is_last`
says whether a name ends its path, and so may be a value, or leads on and must hold items.
"""

import os

import msgspec

from workbench.languages.catalog import Catalog
from workbench.languages.facts import Definition, Route
from workbench.languages.rust.crates import Crates
from workbench.languages.rust.modules import ModuleTree
from workbench.languages.walker import (
    Found,
    Namespace,
    Outcome,
    Target,
    Walker,
    agreed,
    certain,
)

_CALLABLE = frozenset({"function", "struct", "union", "constant", "variable", "type"})
_HOLDERS = frozenset({"module", "struct", "enum", "union", "trait", "type"})
_PRELUDE = frozenset(
    """AsMut AsRef Box Clone Default Drop Err Extend From FromIterator Into IntoIterator Iterator
    None Ok Option Ord PartialEq PartialOrd Result Some String ToOwned ToString TryFrom TryInto Vec
    drop size_of size_of_val align_of bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64
    u128 usize assert! assert_eq! assert_ne! cfg! column! compile_error! concat! dbg! debug_assert!
    debug_assert_eq! debug_assert_ne! env! eprint! eprintln! file! format! format_args! include!
    include_bytes! include_str! line! matches! module_path! option_env! panic! print! println!
    stringify! thread_local! todo! unimplemented! unreachable! vec! write! writeln!""".split()  # noqa: SIM905
)
MAX_NEIGHBOURS = 40


class RustWalker(Walker):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._crates = Crates(self)
        self._tree = ModuleTree(self)

    def follow(self, path: str, route: Route | None, is_last: bool = True) -> Target:
        if route is None:
            return Outcome.UNKNOWN
        steps = route.steps
        target: Target
        if route.kind == "self":
            target = self._self_type(path, route.anchor) if steps else Outcome.UNKNOWN
        elif route.kind == "definition":
            target = self._entered(Found(path, route.anchor))
        elif steps[0] == "" and len(steps) > 1:
            target, steps = certain(self._crate(path, steps[1])), steps[2:]
        else:
            target = self._first(path, route, is_last and len(steps) == 1)
            steps = steps[1:]
        for count, step in enumerate(steps, 1):
            if isinstance(target, Found):
                target = self._associated(target, step, path)
            elif isinstance(target, Namespace):
                target = self._in_module(target, step, is_last and count == len(steps))
            else:
                return self._beyond(path, route) if target is Outcome.EXTERNAL else Outcome.UNKNOWN
        return target

    def _beyond(self, path: str, route: Route) -> Target:
        """`String::from(x)` is outside, unless this file implements such a thing for `String`."""
        owner, name = ("", *route.steps)[-2:]
        table = self.table(path)
        blocks = [p for (_, key), each in table.defined.items() if key == owner for p in each]
        is_extended = any((block, name) in table.defined for block in blocks)
        return Outcome.UNKNOWN if is_extended else Outcome.EXTERNAL

    def _entered(self, found: Target) -> Target:
        if isinstance(found, Found) and self.definition(found).kind == "module":
            return self._tree.enter(found)
        return found

    def _self_type(self, path: str, block: int) -> Target:
        module = self.table(path).module
        if module.definitions[block].kind == "trait":
            return Found(path, block)
        target = self.follow(path, module.bases.get(block, [None])[0], is_last=False)
        return target if isinstance(target, Found) else Outcome.UNKNOWN

    def _crate(self, path: str, name: str) -> Target:
        target = self._crates.find(path, name)
        if target is Outcome.MISSING and not self._crates.manifests_above(path):
            is_ours = self.catalog.folders_named(name) or self.catalog.files_named(f"{name}.rs")
            return Outcome.EXTERNAL if name.islower() and not is_ours else target
        return target

    def _first(self, path: str, route: Route, is_last: bool) -> Target:
        name, module = route.steps[0], Namespace(path, route.anchor)
        if name == "crate":
            return [*self._tree.lineage(module)][-1]
        if name in ("self", "super"):
            return self._in_module(module, name, is_last)
        if name.endswith("!"):
            return self._macro(module, name)
        crate = Outcome.MISSING if is_last else self._crates.find(path, name)
        if crate is not Outcome.MISSING:
            own = self._named(module, name, is_last)
            return crate if own is Outcome.MISSING else own
        sources = [self.follow(path, glob, is_last=False) for glob in route.globs]
        target = self._from_globs(module, sources, name, is_last)
        if target is Outcome.MISSING:
            target = self._in_module(module, name, is_last)
        if target is not Outcome.MISSING:
            return target
        if name in _PRELUDE:
            return Outcome.EXTERNAL
        return target if is_last else self._crate(path, name)

    def _macro(self, module: Namespace, name: str) -> Target:
        """`macro_rules!` reaches down the module tree as well as through `use`."""
        for ancestor in self._tree.lineage(module):
            if (own := self._defined(ancestor, name, True)) is not Outcome.MISSING:
                return own
        target = self._in_module(module, name, True)
        return Outcome.EXTERNAL if target is Outcome.MISSING and name in _PRELUDE else target

    def _in_module(
        self, module: Namespace, name: str, is_last: bool, public_only: bool = False
    ) -> Target:
        def find() -> Target:
            target = self._named(module, name, is_last, public_only)
            if target is not Outcome.MISSING:
                return target
            if not is_last and (file := self._tree.child_file(module, name)):
                return file  # declared inside a macro
            globs = self.table(module.path).links.get((module.anchor, "*"), ())
            routes = [glob.route for glob in globs if glob.is_public or not public_only]
            sources = [self.follow(module.path, route, is_last=False) for route in routes]
            return self._from_globs(module, sources, name, is_last)

        if name == "self":
            return module
        if name == "super":
            return self._tree.parent(module) or Outcome.UNKNOWN
        return self.remembered(("item", module, name, is_last, public_only), find)

    def _named(
        self, module: Namespace, name: str, is_last: bool, public_only: bool = False
    ) -> Target:
        """An item of the module, or one that it imports by name."""

        def find() -> Target:
            targets = [self._defined(module, name, is_last, public_only)]
            for link in self.table(module.path).links.get((module.anchor, name.rstrip("!")), ()):
                route = link.route
                if (
                    route
                    and not is_last
                    and name in route.steps[:-1]
                    and targets[0] is not Outcome.MISSING
                ):
                    continue  # beside `mod parse`, `use parse::parse` can only bring a value
                if route and name.endswith("!"):
                    steps = (*route.steps[:-1], route.steps[-1] + "!")
                    route = msgspec.structs.replace(route, steps=steps)
                if link.is_public or not public_only:
                    target = self.follow(module.path, route, is_last)
                    targets.append(Outcome.MISSING if is_last and _is_module(target) else target)
            return agreed(targets)

        return self.remembered(("named", module, name, is_last, public_only), find)

    def _defined(
        self, module: Namespace, name: str, is_last: bool, public_only: bool = False
    ) -> Target:
        table = self.table(module.path)
        kinds = {"macro"} if name.endswith("!") else _CALLABLE if is_last else _HOLDERS
        items = {
            position: item
            for position in table.defined.get((module.anchor, name.rstrip("!")), ())
            if (item := table.module.definitions[position]).kind in kinds
            and (not public_only or _is_public(item))
        }
        # Several are alternatives under `cfg`; a member here is an item inside a macro.
        if len(items) > 1 or any(item.is_member for item in items.values()):
            return Outcome.UNKNOWN
        return self._entered(self.pick(module.path, list(items)))

    def _from_globs(
        self, module: Namespace, sources: list[Target], name: str, is_last: bool
    ) -> Target:
        targets: list[Target] = []
        is_open = False
        for source in sources:
            if isinstance(source, Namespace):
                is_ancestor = source in self._tree.lineage(module)
                targets.append(self._in_module(source, name, is_last, not is_ancestor))
            elif isinstance(source, Found):
                variants = self.table(source.path).defined.get((source.position, name), ())
                targets.append(self.pick(source.path, variants))
            elif source is not Outcome.MISSING:
                is_open |= source is Outcome.UNKNOWN or name not in _PRELUDE
        target = agreed(targets)
        return Outcome.UNKNOWN if is_open and target is Outcome.MISSING else target

    def _associated(self, owner: Found, name: str, caller: str) -> Target:
        """`Type::name`. Impl blocks are sought in the caller's file, the type's and its folder."""

        def find() -> Target:
            kind = self.definition(owner).kind
            if kind in ("enum", "trait"):
                children = self.table(owner.path).defined.get((owner.position, name), ())
                if children or kind == "trait":
                    return certain(self.pick(owner.path, children))
            if kind not in ("struct", "enum", "union"):
                return Outcome.UNKNOWN
            files = {caller, owner.path}
            inherent, of_traits = self._implemented(owner, name, files)
            if not inherent:
                folders = (os.path.dirname(owner.path), owner.path.removesuffix(".rs"))
                near = {file for folder in folders for file in self.catalog.sources_in(folder)}
                if len(near) <= MAX_NEIGHBOURS:
                    inherent, of_traits = self._implemented(owner, name, files | near)
            return certain(agreed(inherent or of_traits))

        return self.remembered(("associated", owner, name, caller), find)

    def _implemented(
        self, owner: Found, name: str, files: set[str]
    ) -> tuple[list[Target], list[Target]]:
        inherent: list[Target] = []
        of_traits: list[Target] = []
        type_name = self.definition(owner).name
        for path in sorted(file for file in files if file.endswith(".rs")):
            table = self.table(path)
            for block, (implemented, *trait) in table.module.bases.items():
                members = table.defined.get((block, name))
                if not members or table.module.definitions[block].name != type_name:
                    continue
                if self.follow(path, implemented, is_last=False) != owner:
                    continue
                member = self.pick(path, members)
                if not trait:
                    inherent.append(member)
                else:
                    of_traits.append(member if trait[0] else Outcome.UNKNOWN)
        return inherent, of_traits


def _is_public(item: Definition) -> bool:
    return item.signature.startswith("pub") or item.kind == "macro"


def _is_module(target: Target) -> bool:
    return isinstance(target, Namespace)
