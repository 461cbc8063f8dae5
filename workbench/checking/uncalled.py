"""The Rust functions that no test calls, by the index, since cargo's runs do not show lines."""

import re
from collections.abc import Set
from contextlib import closing, suppress

from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.graph.changes import SymbolChange
from workbench.index.graph.dependents import Dependents
from workbench.index.graph.users import Users
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.facts import Definition

_ANY_DEPTH = 1000
_BLOCK_HEAD = re.compile(rb"(?m)^\s*(?:unsafe |pub\S* )*(impl\b[^{]*|trait\b)")
_CALLED_FROM_OUTSIDE = re.compile(rb"```|\bextern\b|#\[(?!inline|must_use|allow|deprecated|doc)")


def uncalled_functions(context: Context, path: str, lines: Set[int]) -> list[Definition]:
    """Those that hold any of these lines. One that may be called in a way unseen is left out."""

    def answer(view: View) -> Response[list[Definition]]:
        view.require()
        own = (each for each in view.definitions_in(path) if each.kind in ("function", "method"))
        changed = [each for each in own if any(each.line <= n <= each.end_line for n in lines)]
        with closing(Users(view)) as users:
            return Response([f for f in changed if _is_uncalled(view, users, Located(path, f))], "")

    with suppress(ToolError):
        return ask(context, str(context.roots.project), answer).data or []
    return []


def _is_uncalled(view: View, users: Users, function: Located) -> bool:
    dependents = Dependents(view, users, [SymbolChange(*function, "modified")], [], _ANY_DEPTH)
    if not dependents.is_whole or any(each.certainty != "imports" for each in dependents.tests()):
        return False
    callers = (each.located for each in dependents.nearby())
    return not any(_is_entry(view, each) for each in (function, *callers))


def _is_entry(view: View, located: Located) -> bool:
    """Whether it runs without a call that the index sees: by a trait, a macro or a doc test."""
    path, definition = located
    if definition.kind not in ("function", "method") or definition.name == "main":
        return True
    lines = view.text(path).split(b"\n")
    heads = _BLOCK_HEAD.findall(b"\n".join(lines[: definition.line]))[-1:]
    is_of_trait = definition.kind == "method" and re.search(rb"^trait|\sfor\s", b"".join(heads))
    in_docs = re.search(rb"(?m)^\s*//[/!].*\b%b\(" % definition.name.encode(), view.text(path))
    marks = b"\n".join(lines[definition.start_line - 1 : definition.line])
    is_for_tests = view.is_test_side(path) or re.search(
        rb"\btests?\b", definition.qualified_name.encode()
    )
    return bool(is_of_trait or in_docs or is_for_tests or _CALLED_FROM_OUTSIDE.search(marks))
