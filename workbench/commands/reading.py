"""A shell script's commands and their words, as far as they can be read without running it.

The grammar says what is a word, a quote, a comment or an operator. The commands are then put
together from those, so a fragment, such as one line of a Makefile, is read as well as a script.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

MAX_READ_CHARACTERS = 20_000

_SEPARATORS = ("&&", "||", "|", "|&", "&", ";", ";;")
_BRACKETS = ("(", ")", "{", "}")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_NO_WORDS = ("comment", "file_descriptor", "heredoc_body", "heredoc_end")
_READ_WHOLE = (*_SUBSTITUTIONS, *_NO_WORDS, "string", "expansion", "arithmetic_expansion")


class SimpleCommand(NamedTuple):
    words: list[str]
    """Without their quotes. Variables and substitutions stand as they were written."""
    targets: list[str]
    """Where its output is redirected to."""
    then: str
    """The operator after it, such as `&&` or a newline. Empty at the end."""


class Script(NamedTuple):
    commands: list[SimpleCommand]
    """Those inside substitutions come last."""
    has_error: bool
    """Also where it was too long to be read to its end."""


def read_script(text: str) -> Script:
    source = text[:MAX_READ_CHARACTERS].encode(errors="replace")
    root = Parser(_grammar()).parse(source).root_node
    commands: list[SimpleCommand] = []
    bodies = [root.children]
    for body in bodies:
        commands += _commands(_tokens(source, body))
        inner = (each for each in _nodes(body, _SUBSTITUTIONS) if each.type in _SUBSTITUTIONS)
        bodies.extend(each.children[1:-1] for each in inner)
    return Script(commands, root.has_error or len(text) > MAX_READ_CHARACTERS)


def simple_commands(text: str) -> list[SimpleCommand]:
    return read_script(text).commands


@cache
def _grammar() -> Language:
    """Load the pack's bash grammar alone: importing the pack would add 16 ms to a hook."""
    pack = find_spec("tree_sitter_language_pack")
    assert pack
    folders = [f"{folder}/bindings" for folder in pack.submodule_search_locations or ()]
    binding = PathFinder.find_spec(f"{pack.name}.bindings.bash", folders)
    assert binding
    return Language(module_from_spec(binding).language())


def _nodes(body: list[Node], whole: tuple[str, ...]) -> Iterator[Node]:
    """The leaves in order, where a node of a type in `whole` counts as one."""
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        if node.child_count and node.type not in whole:
            waiting += node.children[::-1]
        elif not node.is_missing:
            yield node


def _tokens(source: bytes, body: list[Node]) -> Iterator[tuple[str, bool]]:
    """Each word and operator, and whether it is an operator."""
    word: list[str] = []
    end = body[0].start_byte if body else 0
    for node in _nodes(body, _READ_WHOLE):
        # The grammar sometimes reads on over a line's end, so the gaps are looked at too.
        text = source[node.start_byte : node.end_byte].lstrip()
        gap = re.sub(rb"\\\r?\n", b"", source[end : node.end_byte - len(text)])
        end, kind = node.end_byte, node.type
        is_operator = kind in _SEPARATORS or kind in _BRACKETS or "<" in kind or ">" in kind
        if word and (gap or is_operator):
            yield "".join(word), False
            word = []
        if b"\n" in gap:
            yield "\n", True
        if is_operator:
            yield "|" if kind == "|&" else kind, True
        elif kind not in _NO_WORDS:
            word.append(_unquoted(kind, text.decode(errors="replace")))
    if word:
        yield "".join(word), False


def _unquoted(kind: str, text: str) -> str:
    if kind == "raw_string":
        return text[1:-1]
    if kind == "string":
        return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text[1:-1])
    return re.sub(r"\\(.)", r"\1", text) if kind == "word" else text


def _commands(tokens: Iterator[tuple[str, bool]]) -> Iterator[SimpleCommand]:
    words: list[str] = []
    targets: list[str] = []
    redirection = ""
    for text, is_operator in tokens:
        if not is_operator:
            if ">" in redirection:
                targets.append(text)
            elif not redirection:
                words.append(text)
            redirection = ""
        elif "<" in text or ">" in text:
            redirection = "" if text.endswith("&-") else text
        elif text not in (")", "{", "}") and (words or targets):
            yield SimpleCommand(words, targets, text)
            words, targets, redirection = [], [], ""
    if words or targets:
        yield SimpleCommand(words, targets, "")
