"""The checkers that a script or a config runs, and whether their failure would count."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from workbench.audit.settings import Setting
from workbench.commands.calls import mentioned
from workbench.commands.programs import ONLY_MENTION
from workbench.commands.reading import SimpleCommand, simple_commands

STOPS_AT_FAILURE = re.compile(r"^(?:set|#!\S+(?: \w+)?) +(?:-\w*e|-o errexit)", re.MULTILINE)

_COMMAND_KEYS = re.compile(r"scripts?|run|commands?|cmds?|entry|tasks|onstop|onedit|alias")
_FLAG_KEYS = {
    "addopts": "pytest",
    "pytestaddopts": "pytest",
    "rustflags": "cargo check",
    "goflags": "go test",
}
_FLAG_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS")
_KEEPS_THE_FAILURE = re.compile(r"(?:exit|return)\b(?! 0)|(?:false|die|fail)\b|\w+=(?:\$+\?|1$)")
_TEMPLATES = ((r"\\\r?\n", " "), (r"\$[({]GO[)}]", "go"), (r"\$\{\{.*?\}\}", "$_"), (r"\$\$", "$"))
"""What make or a CI service fills in before a shell reads the line."""
_KEYWORDS = ("then", "do", "fi", "done", "else", "elif")


class Invocation(NamedTuple):
    checker: str
    arguments: tuple[str, ...]
    hidden_by: str = ""
    """The shell words that hide its failure."""


class _Shell(NamedTuple):
    stops_at_failure: bool = False
    has_pipefail: bool = False


def configured_invocations(path: str, settings: Sequence[Setting]) -> list[Invocation]:
    """The checkers that a config runs. The flags in a list or a variable count as one command."""
    scripts: list[str] = []
    flags: dict[str, list[str]] = {}
    for setting in settings:
        if program := _FLAG_KEYS.get(setting.keys[-1]):
            flags.setdefault(program, []).append(" ".join(setting.value.split()))
        elif "pytest" in setting.keys and (setting.keys[-1], setting.value) == ("strict", "true"):
            flags.setdefault("pytest", []).append("--strict")
        elif setting.keys == ("repos", "hooks", "id"):
            scripts.append(setting.value.removesuffix("-check"))
        elif setting.keys[-1] == "uses":
            scripts += re.findall(r"/([\w-]+)-action@", setting.value)
        elif any(map(_COMMAND_KEYS.fullmatch, setting.keys)):
            scripts.append(setting.value)
    scripts += (f"{program} {' '.join(each)}" for program, each in flags.items())
    # A CI service runs each step with `set -e`, and GitHub adds pipefail where bash is asked for.
    start = "set -e\n" if path.endswith((".yml", ".yaml")) else ""
    if any((each.name, each.value) == ("shell", "bash") for each in settings):
        start += "set -o pipefail\n"
    return [each for script in scripts for each in invocations_in(start + script)]


def invocations_in(script: str) -> list[Invocation]:
    shell = _Shell(bool(STOPS_AT_FAILURE.search(script)), "pipefail" in script)
    code = re.split(r"(?m)^exit 0\s*$", script)[0]
    for pattern, replacement in _TEMPLATES:
        code = re.sub(pattern, replacement, code)
    return [each for line in code.split("\n") for each in _in_line(line.strip(), shell)]


def _in_line(line: str, shell: _Shell) -> Iterator[Invocation]:
    is_ignored_by_make = re.match(r"@?-[@\w$.]", line)
    commands = simple_commands(line.lstrip("@+-"))
    for position, command in enumerate(commands):
        for each in _in_command(command.words):
            hidden_by = "-" if is_ignored_by_make else _hidden_by(commands[position:], shell)
            yield each._replace(hidden_by=each.hidden_by or hidden_by)


def _in_command(words: list[str]) -> Iterator[Invocation]:
    call = mentioned(words)
    if call and call.is_check:
        variables = (word.partition("=") for word in words)
        flags = (value.split() for name, _, value in variables if name in _FLAG_VARIABLES)
        yield Invocation(call.name, tuple(chain(call.arguments, *flags)))
    elif ONLY_MENTION.isdisjoint(words):
        # A quoted word may be a script of its own, as after `sh -c`.
        for word in words[1:]:
            if " " in word and "$(" not in word[:2]:
                yield from _in_line(word, _Shell())


def _hidden_by(commands: Sequence[SimpleCommand], shell: _Shell) -> str:
    """What hides the failure of the first of a line's commands."""
    if commands[0].then == "|" and commands[1:] and not shell.has_pipefail:
        return " ".join(["|", *commands[1].words[:1]])
    end = next((at for at, each in enumerate(commands) if each.then not in ("&&", "|")), None)
    if end is None:
        return ""
    operator, rest = commands[end].then, [each.words for each in commands[end + 1 :] if each.words]
    if not rest or rest[0][0] in _KEYWORDS:
        return ""
    if any(_KEEPS_THE_FAILURE.match(" ".join(words)) for words in rest):
        return ""
    goes_on = operator == "||" or (operator == ";" and not shell.stops_at_failure)
    return " ".join([operator, *rest[0][:2]]) if goes_on else ""
