"""Rust: the members that impl blocks and traits give to types."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from workbench.languages.catalog import Catalog
from workbench.languages.facts import FILE, FIRST_FIELD
from workbench.languages.routes import CALL, FUNCTION, INSTANCE, TUPLE, UNWRAP, Route, Step
from workbench.languages.rust.library import LIBRARY, POINTERS
from workbench.languages.rust.paths import RustPaths
from workbench.languages.walking.members import Next, is_operation, with_given
from workbench.languages.walking.targets import (
    Found,
    Given,
    Instance,
    Outcome,
    Outside,
    OutsideMember,
    Overloads,
    Target,
    agreed,
    certain,
)

_DERIVED = ("clone", "default")
_CONVERSIONS = ("From", "Into", "TryFrom", "AsRef", "Borrow")


class RustWalker(RustPaths):
    library = LIBRARY
    special_methods = {"element": ("next", CALL, UNWRAP), "index": ("index", CALL)}

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._named_blocks = cache(partial(catalog.files_with, "subtypes"))

    def receiver(self, path: str, anchor: int) -> Target:
        module = self.table(path).module
        if module.definitions[anchor].kind == "trait":
            return Instance(Found(path, anchor))
        route = module.bases.get(anchor, [None])[0]
        return self.remembered(("receiver", path, anchor), lambda: self.follow(path, route))

    def instance(
        self, target: Target, arguments: Sequence[Target], given: Given, name: str
    ) -> Target:
        if self.is_a(target, "variant"):
            return Instance(target)
        return super().instance(target, arguments, given, name)

    def apply(self, target: Target, step: Step, arguments: Sequence[Target]) -> Target:
        target = self.enum_of(target) if step.operation in ("call", "value") else target
        if isinstance(target, Instance) and step.operation == "call":
            return target  # `Self { .. }`, or a variant
        if isinstance(target, Outside) and target.name in POINTERS and step.operation != "value":
            target = target.argument(0)
        return super().apply(target, step, arguments)

    def static_member(self, owner: Found, name: str, following: Next) -> Target:
        kind = self.definition(owner).kind
        if kind == "module":
            return self.member(self._entered(owner), name, following)
        if kind in ("variant", "type"):
            value = self.enum_of(owner) if kind == "variant" else self.instance(owner, (), (), name)
            return certain(self.member(value, name, following))
        return super().static_member(owner, name, following)

    def outside_member(self, owner: Outside, name: str, following: Next) -> Target:
        is_known = self.library.member(owner.name, name)
        if owner.name == TUPLE and name.isdigit():
            return owner.argument(int(name))
        if not is_known and (owner.name in POINTERS or owner.name == "LockResult"):
            return certain(self.member(owner.argument(0), name, following))
        if not LIBRARY.knows(owner.name) and not all(
            isinstance(each, Outside) for each in owner.arguments
        ):
            return Outcome.UNKNOWN  # a library's wrapper may hand its argument's members on
        member = super().outside_member(owner, name, following)
        # One of the project's traits may add the method to a type from elsewhere.
        may_be_ours = self.catalog.files_with("required", name) and not is_known
        return self.value(member) if may_be_ours else member

    def outside_result(self, path: str, route: Route, name: str, step: Step) -> Target:
        owner = route.steps[-2] if len(route.steps) > 1 else ""
        is_made = name in ("new", "with_capacity") and (
            LIBRARY.knows(owner) or owner in ("String", "PathBuf")
        )
        return Outside(owner) if is_made and route.steps[-1] == name else Outcome.UNKNOWN

    def own_member(self, owner: Found, name: str, following: Next) -> Target:
        """Find a type's own member. A field and a method may share a name."""
        table = self.table(owner.path)
        is_called = is_operation(following, "call")
        positions = table.defined.get((owner.position, name), ())
        positions = [p for p in positions if not (is_called and p >= FIRST_FIELD)]
        if positions or self.definition(owner).kind not in ("struct", "enum", "union"):
            return with_given(self.pick(owner.path, positions), owner.given)
        for files in ([owner.path], None):
            blocks = (
                each for each in self._blocks(owner, files, name) if not self._heads(each)[1:]
            )
            if inherent := [self._in_block(block, name) for block in blocks]:
                return with_given(agreed(inherent), owner.given)
        members = [self._in_trait_block(block, name) for block in self._blocks(owner, None, name)]
        return with_given(agreed(members), owner.given)

    def _in_block(self, block: Found, name: str) -> Target:
        return self.pick(block.path, self.table(block.path).defined.get((block.position, name), ()))

    def _in_trait_block(self, block: Found, name: str) -> Target:
        """Which impl of `From<T>` a call means depends on the argument, and some are elsewhere."""
        trait = self.follow(block.path, self._heads(block)[-1])
        if isinstance(trait, Outside) and trait.arguments and trait.name in _CONVERSIONS:
            return Outcome.UNKNOWN
        return self._in_block(block, name)

    def _heads(self, block: Found) -> Sequence[Route | None]:
        """The type of an impl block, and then its trait."""
        return self.table(block.path).module.bases[block.position]

    def _blocks(
        self, owner: Found, files: Sequence[str] | None, having: str | None = None
    ) -> Iterator[Found]:
        """The impl blocks of a type: in these files, or else in all."""
        name = self.definition(owner).name
        for path in files or (each for each in self._named_blocks(name) if each.endswith(".rs")):
            table = self.table(path)
            for position in table.module.bases:
                has_it = having is None or (position, having) in table.defined
                if has_it and table.module.definitions[position].kind == "impl":
                    value = self.receiver(path, position)
                    if isinstance(value, Instance) and value.type.bare() == owner.bare():
                        yield Found(path, position)

    def bases(self, owner: Found) -> Iterator[Target]:
        if self.definition(owner).kind not in ("struct", "enum", "union"):
            yield from super().bases(owner)
            return
        for block in self._blocks(owner, None):
            for trait in self._heads(block)[1:]:
                yield certain(self.follow(block.path, trait, owner.given))

    def inherited(self, owner: Found, name: str, following: Next) -> Target:
        """A trait's own method, or else a member of what `Deref` leads to."""
        traits = [*self.bases(owner)]
        member = agreed(
            self.type_member(each.type, name, following)
            for each in traits
            if isinstance(each, Instance)
        )
        if member is not Outcome.MISSING:
            return member
        if name in _DERIVED and is_operation(following, "call"):
            return OutsideMember(name.title(), Outside(FUNCTION, (Instance(owner),)))
        if any(isinstance(each, Outside) and each.name == "Deref" for each in traits):
            target = self.instance(self.own_member(owner, "Target", INSTANCE), (), (), "")
            return certain(self.member(target, name, following))
        return Outcome.MISSING

    def declared_members(self, owner: Found, name: str) -> Target:
        """List the members that may implement a trait's, which an inherent method does not."""
        if self.definition(owner).kind == "trait":
            return self.own_member(owner, name, CALL)
        blocks = [block for block in self._blocks(owner, None, name) if len(self._heads(block)) > 1]
        blocks = blocks or ([owner] if self.is_a(owner, "impl") else [])
        members = (self._in_block(block, name) for block in blocks)
        return Overloads(tuple(each for each in members if isinstance(each, Found)))

    def may_override(self, method: Found, base: Found) -> bool:
        block = Found(method.path, self.definition(method).parent)
        if self.definition(block).kind != "impl":
            return False
        traits = (self.follow(block.path, route) for route in self._heads(block)[1:])
        return any(
            isinstance(each, Instance) and each.type.bare() == self.owner(base) for each in traits
        )

    def owner(self, member: Found) -> Found | None:
        """Find a member's type. In `impl Priced for u8`, the impl block stands in for it."""
        parent = self.table(member.path).owner(member.position)
        if parent == FILE or self.definition(Found(member.path, parent)).kind != "impl":
            return super().owner(member)
        return self._implementer(Found(member.path, parent))

    def _implementer(self, block: Found) -> Found:
        implemented = self.receiver(block.path, block.position)
        route = self._heads(block)[0]
        is_ours = isinstance(implemented, Instance) and route and route.kind != "generic"
        return implemented.type.bare() if is_ours and isinstance(implemented, Instance) else block

    def supertypes(self, owner: Found) -> Iterable[Target]:
        bases = list(self.bases(owner))
        return bases[1:] if self.definition(owner).kind == "impl" else bases

    def deriving(self, path: str) -> Iterator[Found]:
        for each in super().deriving(path):
            yield self._implementer(each) if self.definition(each).kind == "impl" else each
