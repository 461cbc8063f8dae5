"""The definitions that must change their name together, and the reasons to refuse a rename."""

import os

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.rendering import relative
from workbench.core.text import some
from workbench.index.graph.calls import all_subtypes
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import definitions_meant, id_of, is_constructor, is_overridable
from workbench.index.graph.users import are_twins
from workbench.index.tools.near_names import near_names
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.renaming import RenameRules
from workbench.languages.table import family_of, language_of
from workbench.languages.walking.explorer import ANONYMOUS

_STUBS = {".pyi": ".py", ".d.ts": ".js", ".d.mts": ".mjs", ".d.cts": ".cjs"}


def refusal(message: str, suggestions: list[str] | None = None) -> ToolError:
    return ToolError(Fault.INVALID_ARGUMENT, message, suggestions=suggestions or ())


def group_named(view: View, name: str) -> list[Located]:
    """The scope picks the definition. Its overloads and overrides may be anywhere in the root."""
    meant = definitions_meant(view, name)
    if not meant:
        near = near_names(view, AskedName.parse(name))
        raise refusal(f"Nothing here defines {name}. Check the name and the path.", near)
    group = _with_relatives(view.widened(), min(meant, key=is_constructor))
    if any(each not in group for each in meant):
        places = {id_of(each): _place(view, each) for each in reversed(meant)}
        choices = some(sorted(places.values()), 10)
        raise refusal(
            f"{name} is ambiguous: {choices}. Add its class, or give path:line or `path`."
        )
    return group


def rules_for(located: Located, new_name: str) -> RenameRules:
    definition, language = located.definition, language_of(located.path)
    rules = language.rename_rules() if language else None
    if rules is None:
        raise refusal("Calls in this language are known by name only, so use `rewrite` instead.")
    if new_name == definition.name or not rules.is_valid(new_name):
        raise refusal(f"{new_name!r} is no valid new name. Give one identifier that is no keyword.")
    reason = rules.refusal(located)
    if is_constructor(located):
        reason = "is a constructor. Rename its class"
    elif definition.kind in ("module", "namespace", "test"):
        reason = f"is a {definition.kind}, whose name is not just an identifier. Use `rewrite`"
    if reason:
        raise refusal(f"{definition.qualified_name} {reason}.")
    return rules


def refuse_taken_member(
    view: View, group: list[Located], rules: RenameRules, new_name: str
) -> None:
    """The new name must be free beside each definition, in its bases and in its subtypes."""
    resolver = view.catalog.resolver()
    namesakes = view.definitions(new_name)
    for located in group:
        taken = [other for other in namesakes if _are_neighbours(located, other)]
        if owner := resolver.owner(located):
            for holder in (owner, *all_subtypes(view, owner)):
                taken += resolver.member(holder, new_name)
        namespace = rules.namespace(located.definition)
        if taken := [other for other in taken if rules.namespace(other.definition) == namespace]:
            raise refusal(f"{new_name} is taken by {_place(view, taken[0])}. Choose another name.")


def _with_relatives(view: View, start: Located) -> list[Located]:
    resolver = view.catalog.resolver()
    namesakes = view.definitions(start.definition.name)
    group = [start]
    for located in group:
        own = id_of(located)
        related = [e for e in namesakes if id_of(e) == own or _are_platform_twins(view, e, located)]
        related += [e for e in namesakes if _are_stub_and_source(e, located)]
        related += [e for e in namesakes if is_constructor(e) and resolver.owner(e) == located]
        if is_overridable(located):
            bases = resolver.overridden(located)
            # An interface that is written inline would draw in every type with such a method.
            related += [e for e in bases if (owner := resolver.owner(e)) and _has_name(owner)]
            related += resolver.overrides(located)
        group += [each for each in dict.fromkeys(related) if each not in group]
    return group


def _has_name(owner: Located) -> bool:
    return owner.definition.name != ANONYMOUS


def _are_platform_twins(view: View, one: Located, other: Located) -> bool:
    modules = [view.catalog.module(each.path) for each in (one, other)]
    packages = {module.package for module in modules if module}
    return are_twins(id_of(one), id_of(other)) and len(packages) == 1


def _are_stub_and_source(one: Located, other: Located) -> bool:
    return one.definition.qualified_name == other.definition.qualified_name and any(
        stub.endswith(ending) and stub.removesuffix(ending) + described == source
        for stub, source in ((one.path, other.path), (other.path, one.path))
        for ending, described in _STUBS.items()
    )


def _are_neighbours(located: Located, other: Located) -> bool:
    def prefix(each: Located) -> str:
        return each.definition.qualified_name.removesuffix(each.definition.name)

    language = language_of(located.path)
    in_one_package = (
        language is not None
        and language.shares_packages
        and os.path.dirname(located.path) == os.path.dirname(other.path)
        and family_of(located.path) == family_of(other.path)
    )
    return prefix(located) == prefix(other) and (located.path == other.path or in_one_package)


def _place(view: View, located: Located) -> str:
    path = relative(located.path, view.context.roots.cwd)
    return f"{located.definition.qualified_name} at {path}:{located.definition.line}"
