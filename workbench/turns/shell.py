"""Putting paths into a shell command so that a name is never code.

A name with any special character reaches the shell in an environment variable, and the command
holds only a reference to it. So even a command whose quoting we misread cannot run a name.
"""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

_PLACEHOLDER = re.compile(r"(?<!\$)\{(files|file|projectRoot)\}")
_PLAIN = re.compile(r"[A-Za-z0-9_./@%+:-]+")
_RUNS_ITS_ARGUMENT = re.compile(r"(?:\b(?:ba|da|k|z)?sh\s(?:[-\w\s]*\s)?-\w*c|\beval)\s+\Z")


class ShellCommand(NamedTuple):
    script: str
    environment: dict[str, str]
    shown: str
    """The same command with the names spelt out, to read and to paste."""


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def fill(template: str, values: Mapping[str, Sequence[str]], project: str) -> ShellCommand:
    """`project` is the folder that a leading `./` or `../` starts from."""
    variables: dict[str, str] = {}

    def reference(name: str) -> str:
        if _PLAIN.fullmatch(name):
            return name
        variable = variables.setdefault(name, f"WORKBENCH_PATH_{len(variables) + 1}")
        return f'"${{{variable}}}"'

    def spell(word: Callable[[str], str]) -> str:
        def replace(match: re.Match[str]) -> str:
            return _embed(" ".join(map(word, values[match[1]])), template[: match.start()])

        command = _PLACEHOLDER.sub(replace, template)
        if template.startswith(("./", "../")):
            return f"{word(project)}/{command.removeprefix('./')}"
        return command

    script = spell(reference)
    environment = {variable: name for name, variable in variables.items()}
    return ShellCommand(script, environment, spell(shlex.quote))


def _embed(words: str, before: str) -> str:
    """Write shell words after the text `before`, so that they are read as they stand."""
    if _PLAIN.fullmatch(words):
        return words
    opener, start = _innermost(before)
    if opener not in ("'", '"'):
        return words
    if not _RUNS_ITS_ARGUMENT.search(before, max(0, start - 200), start):
        return opener + words + opener
    # The quoted text is a script for a second shell, which is the one to read the words.
    script = before[start + 1 :]
    if opener == "'":
        return _embed(words, script).replace("'", "'\\''")
    return re.sub(r'([$`"\\])', r"\\\1", _embed(words, re.sub(r'\\([$`"\\])', r"\1", script)))


def _innermost(text: str) -> tuple[str, int]:
    """The quote or bracket that is open at the end of a script, and where it opened."""
    stack = [("", 0)]
    for token in re.finditer(r"\$\(|.", text, re.DOTALL):
        mark, (opener, _) = token[0], stack[-1]
        if opener == "\\":
            stack.pop()
        elif opener in ("'", "#"):
            if mark == ("'" if opener == "'" else "\n"):
                stack.pop()
        elif mark == opener != "(" and mark != "$(":
            stack.pop()
        elif mark in ("\\", "$(", "`", '"'):
            stack.append((mark, token.start()))
        elif opener != '"':
            starts_word = text[token.start() - 1 : token.start()] in ("", " ", "\t", "\n", ";")
            if mark in ("'", "(") or (mark == "#" and starts_word):
                stack.append((mark, token.start()))
            elif mark == ")" and opener in ("$(", "("):
                stack.pop()
    return stack[-1]
