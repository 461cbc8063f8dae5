"""A shell script's commands and their words, as far as they can be read without running it."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_OPERATOR = re.compile(r"\|\||&&|[;|&\n]")


class SimpleCommand(NamedTuple):
    words: list[str]
    targets: list[str]
    """Where its output is redirected to."""
    then: str
    """The operator after it, such as `&&`. Empty at the end, and before a bracket."""


def simple_commands(script: str) -> Iterator[SimpleCommand]:
    words: list[str] = []
    targets: list[str] = []
    redirection = ""
    for token in _tokens(script):
        if not token or token.strip("();<>|&\n"):
            if ">" in redirection:
                targets.append(token)
            elif not redirection and token not in ("{", "}"):
                words.append(token)
            redirection = ""
        elif "<" in token or ">" in token:
            redirection = token
            if words and words[-1] in ("1", "2"):
                words.pop()
        elif words or targets:
            operator = _OPERATOR.search(token)
            if operator or "(" in token:
                yield SimpleCommand(words, targets, operator[0] if operator else "")
                words, targets = [], []
    if words or targets:
        yield SimpleCommand(words, targets, "")


def _tokens(script: str) -> Iterator[str]:
    """Up to a quote that is never closed."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    with suppress(ValueError):
        yield from lexer
