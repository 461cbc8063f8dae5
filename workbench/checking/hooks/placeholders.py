"""Putting paths into a shell command so that a name is never code.

A name with any special character reaches the shell in an environment variable, and the command
holds only a reference to it. So even a command whose quoting we misread cannot run a name.
"""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from workbench.commands.quoting import Reader, place_after

_PLACEHOLDER = re.compile(r"(?<!\$)\{(files|file|projectRoot)\}")
_PLAIN = re.compile(r"[A-Za-z0-9_./@%+:-]+")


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
            return _embed(values[match[1]], word, template[: match.start()])

        command = _PLACEHOLDER.sub(replace, template)
        if template.startswith(("./", "../")):
            return f"{word(project)}/{command.removeprefix('./')}"
        return command

    script = spell(reference)
    environment = {variable: name for name, variable in variables.items()}
    return ShellCommand(script, environment, spell(shlex.quote))


def _embed(names: Sequence[str], word: Callable[[str], str], before: str) -> str:
    """Write names after the text `before`, so that they are read as they stand."""
    if len(names) == 1 and _PLAIN.fullmatch(names[0]):
        return names[0]
    quote, reader, code = place_after(before)
    if reader == "shell":
        # A second shell is the one to read the words.
        words = _embed(names, word, code)
        if quote == '"':
            return re.sub(r'([$`"\\])', r"\\\1", words)
        return words.replace("'", "'\\''") if quote else shlex.quote(words)
    if reader:
        names = [_in_string(" ".join(names), reader, code)]
    return quote + " ".join(map(word, names)) + quote


def _in_string(text: str, reader: Reader, code: str) -> str:
    """Escape text for a string literal, as in `python -c "open('{file}')"`."""
    if reader == "perl, ruby or php" and place_after(code).quote == "'":
        return re.sub(r"(['\\])", r"\\\1", text)
    return re.sub(r"""[\0-\x1f'"`\\$#@{}]""", lambda match: f"\\x{ord(match[0]):02x}", text)
