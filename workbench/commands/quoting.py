"""Reading the start of a shell command: how the next word is quoted, and who takes it as code.

The text ends inside its quotes and brackets, where the grammar of reading.py sees only an error.
"""

import re
from typing import Literal, NamedTuple

import msgspec

_PROGRAM = r"(?<![\w.-])"
_OPTIONS = r"""["']?(?:\s+-[WXIr]\s+[^-\s]\S*|\s+-\S+)*\s+"""
_EVAL = re.compile(r"\s*(?:(?:if|then|elif|else|while|until|do|command|[!{]|\w+=\S*)\s+)*eval\s")

Reader = Literal["shell", "python or node", "perl, ruby or php"]
_TAKES_CODE: dict[Reader, tuple[str, ...]] = {
    "shell": (
        r"""(?:(?:a|ba|da|k|z)?sh|SHELL\}?)["']?\s(?:[-+\w\s]*\s)?-[a-z]*c[a-z]*(?:\s+-[-\w]+)*""",
        r"nix-shell\s(?:.*\s)?--(?:run|command)",
        rf"(?:npx|npm\s+exec){_OPTIONS}(?:-c|--call)",
        r"flock(?:\s+-\S+)*\s+\S+\s+-c",
    ),
    "python or node": (
        rf"(?:python|pypy)[\d.]*{_OPTIONS}-[A-Za-z]*c",
        rf"(?:node|bun|tsx){_OPTIONS}(?:-e|-pe?|--eval|--print)",
        r"deno\s+eval",
    ),
    "perl, ruby or php": (rf"(?:perl|ruby){_OPTIONS}-[a-z]*[eE]", rf"php{_OPTIONS}-r"),
}


class WordPlace(NamedTuple):
    quote: str
    """The quote that is open, if any."""
    reader: Reader | None
    """What runs this word as code."""
    code: str
    """That code so far, as its reader gets it."""


class _Level(msgspec.Struct):
    opener: str
    command: int
    word: int


def place_after(text: str) -> WordPlace:
    levels = _open_levels(text)
    quote = levels.pop().opener if levels[-1].opener in ("'", '"') else ""
    level = levels[-1]
    command = text[level.command : level.word].replace("\\\n", " ")
    if start := _EVAL.match(text, level.command):
        return WordPlace(quote, "shell", _unquoted(text[start.end() :]))
    # Most commands have no such option, and need not pay for compiling the patterns.
    if re.search(r"\s(?:-\S+|eval)\s+\Z", command):
        for reader, forms in _TAKES_CODE.items():
            if re.search(rf"{_PROGRAM}(?:{'|'.join(forms)})\s+\Z", command[-300:]):
                return WordPlace(quote, reader, _unquoted(text[level.word :]))
    return WordPlace(quote, None, "")


def _unquoted(words: str) -> str:
    def bare(match: re.Match[str]) -> str:
        return match[1] or match[3] or re.sub(r'\\([$`"\\])', r"\1", match[2] or "")

    return re.sub(r"""(?s)'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.)""", bare, words)


def _open_levels(text: str) -> list[_Level]:
    """The quotes and brackets that are open at the end of a script, outermost first."""
    stack = [_Level("", 0, 0)]
    for token in re.finditer(r"\$\(|.", text, re.DOTALL):
        mark, level, end = token[0], stack[-1], token.end()
        opener = level.opener
        if opener == "\\":
            stack.pop()
        elif opener in ("'", "#"):
            if mark == ("'" if opener == "'" else "\n"):
                stack.pop()
                if opener == "#":
                    stack[-1].command = stack[-1].word = end
        elif mark == opener != "(" and mark != "$(":
            stack.pop()
        elif mark in ("\\", "$(", "`", '"'):
            stack.append(_Level(mark, end, end))
        elif opener == '"':
            continue
        elif mark in ("'", "(") or (mark == "#" and level.word == token.start()):
            stack.append(_Level(mark, end, end))
        elif mark == ")" and opener in ("$(", "("):
            stack.pop()
        elif mark in ";&|\n)":
            level.command = level.word = end
        elif mark in " \t":
            level.word = end
    return stack
