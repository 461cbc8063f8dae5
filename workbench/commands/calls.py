"""Which program of the table a command calls, and whether that could change a file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.commands import programs
from workbench.commands.programs import PROGRAMS, Program
from workbench.commands.reading import SimpleCommand, read_script, simple_commands

MAX_CHARACTERS = 2000
SHELL_TOOL = re.compile(r"bash|shell|command|terminal", re.IGNORECASE)
"""The names of the hosts' tools that run a shell line."""


class Call(NamedTuple):
    name: str
    """With its subcommand or task, as in `go vet` and `npm run lint`."""
    program: Program
    arguments: Sequence[str]

    @property
    def writes(self) -> bool:
        return bool(re.search(self.program.writes, " ".join(["", *self.arguments]), re.DOTALL))

    @property
    def is_check(self) -> bool:
        return self.program.purpose in ("test", "lint", "types", "task")

    @property
    def runs_tests(self) -> bool:
        return self.program.purpose == "test" or self.name.endswith(" test")


def call_of(words: Sequence[str]) -> Call | None:
    """The call that these words are from the first on. None for a program that is not known."""
    # A folder or a variable may stand before the name, as in `${PREFIX}pytest`.
    name, rest = re.split(r"[/=)}]", "".join(words[:1]))[-1], words[1:]
    while name in ("git", "cargo") and rest and re.fullmatch(r"\+.+|--no-pager|-C", rest[0]):
        rest = rest[2 if rest[0] == "-C" else 1 :]
    if rest and (whole := f"{name} {rest[0]}") in PROGRAMS:
        return Call(whole, PROGRAMS[whole], rest[1:])
    if name in programs.TASK_RUNNERS:
        end = 2 if rest and rest[0] == "run" else 1
        if "".join(rest[end - 1 : end]).startswith(programs.CHECKING_TASKS):
            return Call(" ".join([name, *rest[:end]]), Program("task", programs.ALWAYS), rest[end:])
    return Call(name, PROGRAMS[name], rest) if name in PROGRAMS else None


def launched(script: str) -> Iterator[SimpleCommand]:
    """A script's commands without their launchers, such as `uv run` and `sh -c`."""
    for command in simple_commands(script):
        words = command.words
        while launcher := re.match(programs.LAUNCHER, _start_of(words)):
            if "=" not in words[0] and call_of(words):
                break  # `yarn test` is a task, where `yarn jest` launches a program.
            words = words[launcher[0].count(" ") :]
        if words[2:] and re.match(r"(?:\S*/)?(?:ba|da|z)?sh -l?c ", _start_of(words)):
            inner = launched(" ".join(words[2:]))
            yield from (each._replace(targets=each.targets + command.targets) for each in inner)
        else:
            yield command._replace(words=words)


def _start_of(words: Sequence[str]) -> str:
    """The first few words, with a space after each and none inside."""
    return "".join(re.sub(r"\s", "_", word) + " " for word in words[:8])


def mentioned(words: Sequence[str]) -> Call | None:
    """The first check or formatter among a command's words, whatever launches it."""
    for position, word in enumerate(words):
        if word in programs.ONLY_MENTION:
            break
        # A task is often named after its program, as in `build:tsc`.
        named = [word.rpartition(":")[2], *words[position + 1 :]]
        call = None if " " in word else call_of(named)
        if call and (call.is_check or call.program.purpose == "format"):
            return call
    return None


def only_reads(tool: str, text: str) -> bool:
    """Whether a host's call is a shell command that can make or change no file at all."""
    if len(text) > MAX_CHARACTERS or not SHELL_TOOL.search(tool) or re.search("`|<<", text):
        return False
    script = read_script(text)
    return bool(script.commands) and not script.has_error and all(map(_looks, script.commands))


def _looks(command: SimpleCommand) -> bool:
    call = call_of(command.words)
    # `./ls` is some other program.
    is_looker = call and call.program.purpose == "look" and call.name.startswith(command.words[0])
    return bool(call and is_looker and not call.writes and not _has_target(command))


def may_write(script: str) -> bool:
    """Whether a hook's command may change the files that it checks. An unknown one may."""
    return "`" in script or read_script(script).has_error or any(map(_writes, launched(script)))


def _writes(command: SimpleCommand) -> bool:
    call, words = call_of(command.words), command.words
    only_checks = "--check" in words and not re.search(programs.FIXING, " ".join(words))
    return _has_target(command) or not (only_checks or not words or (call and not call.writes))


def _has_target(command: SimpleCommand) -> bool:
    return any(not re.fullmatch(r"\d|/dev/\w+", each) for each in command.targets)
