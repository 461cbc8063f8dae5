"""Rust: paths through modules and `use` items.

Types, values and macros have separate names. A macro's name ends with `!`; otherwise `is_last`
says whether a name ends its path, and so may be a value, or leads on and must hold items.
"""

from collections.abc import Iterator
from functools import partial

import msgspec

from workbench.languages.catalog import Catalog
from workbench.languages.facts import Definition
from workbench.languages.routes import INSTANCE, Route
from workbench.languages.rust.crates import Crates
from workbench.languages.rust.modules import ModuleTree
from workbench.languages.walking.members import Next, is_operation
from workbench.languages.walking.targets import Found, Namespace, Outcome, Target, agreed, certain
from workbench.languages.walking.walker import Walker

_CALLABLE = frozenset({"function", "struct", "union", "constant", "variable", "type"})
_HOLDERS = frozenset({"module", "struct", "enum", "union", "trait", "type"})
_PRELUDE = frozenset(
    """Copy Eq Fn FnMut FnOnce Send Sized Sync
    AsMut AsRef Box Clone Default Drop Err Extend From FromIterator Into IntoIterator Iterator
    None Ok Option Ord PartialEq PartialOrd Result Some String ToOwned ToString TryFrom TryInto Vec
    drop size_of size_of_val align_of bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64
    u128 usize assert! assert_eq! assert_ne! cfg! column! compile_error! concat! dbg! debug_assert!
    debug_assert_eq! debug_assert_ne! env! eprint! eprintln! file! format! format_args! include!
    include_bytes! include_str! line! matches! module_path! option_env! panic! print! println!
    stringify! thread_local! todo! unimplemented! unreachable! vec! write! writeln!""".split()  # noqa: SIM905
)


class RustPaths(Walker):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._crates = Crates(self)
        self._tree = ModuleTree(self)

    def named(self, path: str, route: Route, end: Next) -> Target:
        steps = route.steps
        if steps[0] == "" and len(steps) > 1:
            target, rest = certain(self._crate(path, steps[1])), steps[2:]
        else:
            target, rest = self._first(path, route, len(steps) == 1 and _ends_path(end)), steps[1:]
        for number, name in enumerate(rest, 1):
            following = rest[number] if number < len(rest) else end
            if target is Outcome.EXTERNAL:
                return self._beyond(path, route)
            if isinstance(target, Namespace):
                # Not certain: a `use` may bring a name in only one of its three meanings.
                target = self._in_module(target, name, _ends_path(following))
            else:
                target = self.member(target, name, following)
        return target

    def in_namespace(self, namespace: Namespace, name: str, following: Next) -> Target:
        return self._in_module(namespace, name, _ends_path(following))

    def imported_files(self, path: str) -> Iterator[str]:
        """List a file's imports, its child modules, and for a test or a binary the library."""
        module = self.table(path).module
        children = (
            Found(path, n) for n, each in enumerate(module.definitions) if each.kind == "module"
        )
        targets = [self.bounded(partial(self._tree.enter, each)) for each in children]
        for route in module.imports:
            for length in range(max(1, len(route.steps) - 1), len(route.steps) + 1):
                start = Route("import", route.anchor, route.steps[:length])
                targets += [
                    self.bounded(partial(self.follow, path, start, (), end))
                    for end in (INSTANCE, None)
                ]
        if self._tree.parent(Namespace(path)) is None:
            targets.append(self._crates.own_library(path))
        return (each.path for each in targets if isinstance(each, Found | Namespace))

    def _beyond(self, path: str, route: Route) -> Target:
        """Take `String::from(x)` to be outside, unless this file implements such a thing."""
        owner, name = ("", *route.steps)[-2:]
        table = self.table(path)
        blocks = [p for (_, key), each in table.defined.items() if key == owner for p in each]
        is_extended = any((block, name) in table.defined for block in blocks)
        return Outcome.UNKNOWN if is_extended else Outcome.EXTERNAL

    def _entered(self, found: Target) -> Target:
        return self._tree.enter(found) if self.is_a(found, "module") else found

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
        sources = [self.follow(path, glob, (), INSTANCE) for glob in route.parts]
        target = self._from_globs(module, sources, name, is_last)
        if target is Outcome.MISSING:
            target = self._in_module(module, name, is_last)
        if target is not Outcome.MISSING:
            return target
        if name in _PRELUDE:
            return Outcome.EXTERNAL
        return target if is_last else self._crate(path, name)

    def _macro(self, module: Namespace, name: str) -> Target:
        """Find a `macro_rules!`, which holds down the module tree as well as through `use`."""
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
            sources = [self.follow(module.path, route, (), INSTANCE) for route in routes]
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
                is_own_item = (
                    route and name in route.steps[:-1] and targets[0] is not Outcome.MISSING
                )
                if is_own_item and not is_last:
                    continue  # beside `mod parse`, `use parse::parse` can only bring a value
                if route and name.endswith("!"):
                    steps = (*route.steps[:-1], route.steps[-1] + "!")
                    route = msgspec.structs.replace(route, steps=steps)
                if link.is_public or not public_only:
                    target = self.follow(module.path, route, (), None if is_last else INSTANCE)
                    is_no_value = is_last and isinstance(target, Namespace)
                    targets.append(Outcome.MISSING if is_no_value else target)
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
            if (item := table.definition(position)).kind in kinds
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


def _is_public(item: Definition) -> bool:
    return item.signature.startswith("pub") or item.kind == "macro"


def _ends_path(following: Next) -> bool:
    return not (isinstance(following, str) or is_operation(following, "instance"))
