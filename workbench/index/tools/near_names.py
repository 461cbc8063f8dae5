"""Suggestions for a name that nothing defines."""

from collections.abc import Iterable

from workbench.core.diagnostics import nearest
from workbench.index.graph.naming import AskedName
from workbench.index.selections import Mentioning
from workbench.index.unsupported_files import words_of
from workbench.index.view import View

MAX_SUGGESTIONS = 5
MAX_WORDS_TRIED = 15


def near_names(view: View, asked: AskedName) -> list[str]:
    if asked.place:
        return ["That line lies in no definition."]
    if asked.qualifiers and (others := view.definitions(asked.name)):
        names = {definition.qualified_name for _, definition in others}
        wanted = ".".join((*asked.qualifiers, asked.name))
        return (nearest(wanted, names, MAX_SUGGESTIONS) or sorted(names))[:MAX_SUGGESTIONS]
    _index_likely_files(view, asked.name)
    listed = view.index.store.names("names", view.contents(view.paths()))
    return _closest(asked.name, {name for names in listed.values() for name in names.split("\n")})


def _index_likely_files(view: View, name: str) -> None:
    """In a tree that is still being indexed, parse just the files with a word like the name."""
    view.require(Mentioning())
    if view.tree.pending:
        view.require(Mentioning(view.once(("words like", name), lambda: _words_like(view, name))))


def _words_like(view: View, name: str) -> tuple[str, ...]:
    words: set[bytes] = set()
    for path in filter(view.holds, view.tree.pending):
        view.context.cancel.check()
        words.update(words_of(view.read(path).text))
    return tuple(_closest(name, (word.decode(errors="replace") for word in words), MAX_WORDS_TRIED))


def _closest(name: str, names: Iterable[str], most: int = MAX_SUGGESTIONS) -> list[str]:
    folded = _fold(name)
    letters, slack = set(folded), 1 + len(folded) // 3
    spellings: dict[str, list[str]] = {}
    for other in names:
        key = _fold(other)
        # difflib is slow, so it sees only names that could be close.
        if abs(len(key) - len(folded)) <= slack and len(letters ^ set(key)) <= slack + 1:
            spellings.setdefault(key, []).append(other)
    close = nearest(folded, sorted(spellings), most)
    return [other for key in close for other in sorted(spellings[key]) if other != name][:most]


def _fold(name: str) -> str:
    return name.lower().replace("_", "")
