"""Every call that may mean a name, each with where it leads."""

import heapq
import re
from collections.abc import Container, Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from workbench.core.closure import nearest_first
from workbench.index.graph.subject import Subject, innermost, is_constructor
from workbench.index.graph.uses import as_members, uses_of
from workbench.index.indexing.reading import Source
from workbench.index.selections import mentioning
from workbench.index.view import View
from workbench.languages.catalog import Located, Resolution
from workbench.languages.facts import CallSite, Use
from workbench.languages.table import language_of

DEFAULT_EXPORT = "default"


class ResolvedCall(NamedTuple):
    path: str
    site: CallSite
    resolution: Resolution


def calls_of(view: View, name: str) -> Iterator[ResolvedCall]:
    """Calls by the name or by an import alias; by a re-exported alias, only certain ones."""
    view.require(mentioning(name))
    aliases = _aliases(view, name)
    for alias in aliases:
        # A default import's line need not hold any word that we could look for.
        view.require(_WithDefaultImports() if alias == DEFAULT_EXPORT else mentioning(alias))
    resolve = view.catalog.resolver().resolve
    streams = [view.stored("calls", each) for each in (name, *aliases)]
    last = None
    for path, site in heapq.merge(*streams, key=lambda call: (call[0], call[1].offset)):
        if last != (last := (path, site.offset)):
            resolution = resolve(path, site)
            names = (each.definition.name for each in resolution.targets)
            if name in (site.name, site.original, *names):
                yield ResolvedCall(path, site, resolution)


def calls_meaning(
    view: View, subject: Subject, written_after: Container[str] = ()
) -> Iterator[ResolvedCall]:
    """The calls that lead to the subject or may. `written_after` keeps others by their look."""
    if namesakes := [
        each for each in _classes(view, subject) if each.definition.name in subject.names
    ]:
        subject = Subject(view, [*subject.definitions, *namesakes])
    for name in subject.names:
        for call in calls_of(view, name):
            looks_so = call.site.qualifier in written_after and not call.resolution.definition
            resolution = subject.reconsidered(*call)
            if looks_so or subject.may_be_meant_by(call.site, resolution):
                yield ResolvedCall(call.path, call.site, resolution)
    yield from unwritten_calls(view, subject)


def unwritten_calls(view: View, subject: Subject) -> Iterator[ResolvedCall]:
    """What runs a constructor or a property without being a call of its name."""
    classes = Subject(view, _classes(view, subject))
    # A constructor that bears the name of its class is called by that name.
    for name in (each for each in classes.names if each not in subject.names):
        for call in calls_of(view, name):
            if classes.may_be_meant_by(call.site, call.resolution):
                yield call
    for built in dict.fromkeys(classes.definitions):
        yield from _built_by_keyword(view, built)
    properties = Subject(view, (each for each in subject.definitions if _is_property(each)))
    for name in properties.names:
        for path, use in as_members(view, name, uses_of(view, name)):
            if use.role in ("read", "write"):
                resolution = view.catalog.resolver().resolve_use(path, use)
                if properties.may_be_meant_by(use, resolution):
                    yield ResolvedCall(path, _as_call(name, use), resolution)


def calls_within(view: View, located: Located) -> Iterator[ResolvedCall]:
    """The calls in a definition and its members, in source order."""
    path, definition = located
    for site in view.index.store.calls_in(view.tree.files[path].content):
        if definition.start_line <= site.line <= definition.end_line:
            yield ResolvedCall(path, site, view.catalog.resolver().resolve(path, site))


def classes_built_by(view: View, method: Located) -> list[Located]:
    """A constructor's class, and the subclasses that have none of their own."""
    resolver, name = view.catalog.resolver(), method.definition.name
    if not (is_constructor(method) and (owner := resolver.owner(method))):
        return []
    heirs = all_subtypes(view, owner) if name != owner.definition.name else []
    return [owner, *(each for each in heirs if method in resolver.member(each, name))]


def _classes(view: View, subject: Subject) -> list[Located]:
    return [built for each in subject.definitions for built in classes_built_by(view, each)]


def all_subtypes(view: View, base: Located) -> list[Located]:
    def heirs(each: Located) -> list[Located]:
        view.context.cancel.check()
        return view.catalog.resolver().subtypes(each)

    return nearest_first([base], heirs)[1:]


def _aliases(view: View, name: str) -> list[str]:
    whole = view.widened()

    def given_to(original: str) -> list[str]:
        # Where the whole root is in scope, every file that mentions the name is indexed by now.
        if original != name or view.scope != whole.scope:
            whole.require(_Renaming(original))
        return [alias for _, alias in whole.stored("aliases", original)]

    return nearest_first([name], given_to)[1:]


def _built_by_keyword(view: View, built: Located) -> Iterator[ResolvedCall]:
    """Find `super(...)` and `type(self)(...)`, which spell no name that the index holds."""
    if (language := language_of(built.path)) is None:
        return
    heirs = view.catalog.resolver().subtypes(built) if language.builds_base else []
    for holders, pattern in (([built], language.builds_own_class), (heirs, language.builds_base)):
        for holder in holders if pattern else ():
            for site in _keywords(view, holder, pattern):
                yield ResolvedCall(holder.path, site, Resolution("resolved", *built))


def _keywords(view: View, holder: Located, pattern: bytes) -> Iterator[CallSite]:
    """The matches in a class's own methods, outside strings and comments."""
    from workbench.languages.parser import parse

    path, text, language = holder.path, view.text(holder.path), language_of(holder.path)
    assert language
    for found in re.finditer(pattern, text):
        start, end = found.span(1)
        line = text.count(b"\n", 0, start) + 1
        caller = innermost(view, path, line)
        around = caller and Located(path, caller)
        if not (caller and around and holder in (around, view.catalog.resolver().owner(around))):
            continue
        tree = view.once((parse, text), partial(parse, language.grammar, text))
        node = tree.root_node.descendant_for_byte_range(start, end)
        if node and node.byte_range == (start, end):
            column = len(text[start - node.start_point[1] : start].decode(errors="replace")) + 1
            yield CallSite(
                found[1].decode(), line, column, start, caller.qualified_name, caller.line
            )


def _is_property(located: Located) -> bool:
    return "property" in (located.definition.role, located.definition.kind)


def _as_call(name: str, use: Use) -> CallSite:
    place = (use.line, use.column, use.offset)
    return CallSite(name, *place, use.caller, use.caller_line, route=use.route)


class _WithDefaultImports(msgspec.Struct, frozen=True):
    def wants(self, source: Source) -> bool:
        return source.language.has_default_exports


class _Renaming(msgspec.Struct, frozen=True):
    """The files that may pass a name on under another."""

    name: str

    def wants(self, source: Source) -> bool:
        if not mentioning(self.name).wants(source):
            return False
        renamed = re.escape(self.name.encode()) + rb"\s+as\s"
        return _WithDefaultImports().wants(source) or bool(re.search(renamed, source.text))
