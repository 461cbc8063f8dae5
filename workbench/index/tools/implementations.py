"""`implementations`: the subtypes of a type, or the overrides of a method."""

from collections.abc import Iterator

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.text import count, some
from workbench.core.tool import Tool
from workbench.index.graph.calls import all_subtypes
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import definitions_meant, is_overridable
from workbench.index.selections import mentioning
from workbench.index.tools.common import (
    Answer,
    FoundSymbol,
    NameParams,
    asking,
    describe_symbol,
    paged,
    unsupported_warnings,
)
from workbench.index.tools.symbols import render_symbols
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.walking.members import TYPE_KINDS


class Implementations(Answer):
    implementations: list[FoundSymbol]
    outside_scope: int = 0


def _answer(view: View, params: NameParams) -> Response[Implementations]:
    whole, asked = view.widened(), AskedName.parse(params.name)
    meant = definitions_meant(view, params.name) or definitions_meant(whole, params.name)
    related = (each for base in meant for each in _implementing(whole, base))
    everywhere = list(dict.fromkeys(related if meant else _of_outside_type(whole, asked)))
    found = [each for each in everywhere if view.holds(each.path)]
    found.sort(key=lambda each: (view.is_test_side(each.path), each.path, each.definition.line))
    shown = [describe_symbol(*each) for each in params.page(found)]
    answer = Implementations(shown, len(everywhere) - len(found), total=len(found))
    summary = f"{count(len(found), 'implementation')} of {params.name}"
    if answer.outside_scope:
        summary += f"; {answer.outside_scope:,} more outside this path"
    notes = unsupported_warnings(view, [asked.name]) + _guess_warnings(whole, meant, found)
    return paged(view, params, answer, summary, notes, None if meant or everywhere else params.name)


def _is_method(base: Located) -> bool:
    return is_overridable(base) and base.definition.kind not in (*TYPE_KINDS, "module")


def _implementing(view: View, base: Located) -> list[Located]:
    if base.definition.kind == "method" or _is_method(base):
        return view.catalog.resolver().overrides(base)
    return all_subtypes(view, base)


def _guess_warnings(view: View, meant: list[Located], found: list[Located]) -> list[Diagnostic]:
    resolver = view.catalog.resolver()

    def type_of(each: Located) -> Located:
        return (_is_method(each) and resolver.owner(each)) or each

    guessed = {heir for base in meant for heir in resolver.guessed_subtypes(type_of(base))}
    names = [e.definition.qualified_name for e in found if guessed and type_of(e) in guessed]
    message = f"Matched by name only, so the base may be a namesake: {some(names)}. Read each one."
    return [Diagnostic("BASE_BY_NAME", "warning", message)] if names else []


def _of_outside_type(view: View, asked: AskedName) -> Iterator[Located]:
    """Find what implements an outside type, such as `Exception`, or a method of one."""
    resolver = view.catalog.resolver()
    view.require(mentioning(asked.name))
    for path in view.catalog.files_with("subtypes", asked.name):
        for each in view.definitions_in(path):
            if each.kind not in ("function", "method", "variable", "constant", "impl"):
                candidate = Located(path, each)
                if asked.name in resolver.outside_supertypes(candidate):
                    yield from (candidate, *all_subtypes(view, candidate))
    for method in view.definitions(asked.name) if asked.qualifiers else ():
        owner = resolver.owner(method)
        if owner and asked.qualifiers[-1] in resolver.outside_supertypes(owner):
            yield method


IMPLEMENTATIONS = Tool(
    name="implementations",
    description="The subtypes of a class, interface or trait, or the overrides of a method. "
    "Prefer it to grep: it finds indirect ones, and Go's implicit ones.",
    params=NameParams,
    result=Implementations,
    run=asking(_answer),
    render=lambda result: render_symbols(result.implementations),
)
