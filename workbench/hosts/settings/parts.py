"""What workbench keeps in a host's file. A part raises ValueError for text it cannot work with."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from workbench.hosts.settings.json_text import JsonText, Trail
from workbench.hosts.settings.launcher import launcher, needs_replacing, shell_words, words_before

NAME = "workbench"
# A command of several is the user's own work, even where one of them is ours.
_COMPOUND = re.compile(r"&&|[;|\n]")
_LAUNCHER = re.compile(r"^const WORKBENCH = (\[.*\]);", re.MULTILINE)


class SettingsPart(Protocol):
    """An absent file is "", both ways."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...

    def launchers(self, text: str) -> list[list[str]]:
        """How each entry of ours that is there starts workbench."""


class HookEvent(NamedTuple):
    name: str
    verb: str
    timeout: int
    matcher: str | None = None
    options: Mapping[str, object] = {}


class Hooks(NamedTuple):
    events: tuple[HookEvent, ...]
    comments: bool = False
    flat: bool = False
    """An event lists its handlers directly, not in groups."""
    timeout_keys: tuple[str, ...] = ("timeout",)
    header: Mapping[str, object] = {}
    """What a file must hold beside its hooks."""

    def add(self, text: str) -> str:
        document = _open(text, self.comments)
        for key in self.header.keys() - document.value.keys():
            document.set((key,), self.header[key])
        for event in self.events:
            found = list(self._handlers(document, event))
            for trail, words, start in found:
                if needs_replacing(start):
                    _relaunch_hook(document, trail, words, start)
            if not found:
                command = shlex.join([*launcher(), "hook", event.verb])
                limits = dict.fromkeys(self.timeout_keys, event.timeout)
                handler = {"type": "command", "command": command, **limits, **event.options}
                place = len(document.get(("hooks", event.name)) or ())
                only = {"matcher": event.matcher} if event.matcher else {}
                entry = handler if self.flat else {**only, "hooks": [handler]}
                document.set(("hooks", event.name, place), entry)
        return document.text

    def remove(self, text: str) -> str:
        document = _open(text, self.comments)
        for event in self.events:
            for trail, _, _ in reversed(list(self._handlers(document, event))):
                if not _COMPOUND.search(document.get(trail)["command"]):
                    empties_group = not self.flat and len(document.get(trail[:-1])) == 1
                    document.delete(trail[:-2] if empties_group else trail)
        if document.text != text and document.value == self.header:
            for key in self.header:
                document.delete((key,))
        return _close(document, text)

    def launchers(self, text: str) -> list[list[str]]:
        document = _open(text, self.comments)
        return [start for event in self.events for *_, start in self._handlers(document, event)]

    def _handlers(
        self, document: JsonText, event: HookEvent
    ) -> Iterator[tuple[Trail, list[str], list[str]]]:
        """Our handlers of an event: the place, the words, and those that start workbench."""
        _expect(document, ("hooks",), dict)
        for number, entry in enumerate(_expect(document, ("hooks", event.name), list)):
            place: Trail = ("hooks", event.name, number)
            group = entry.get("hooks") if isinstance(entry, dict) else None
            grouped = enumerate(group if isinstance(group, list) else ())
            for trail in [place] if self.flat else [(*place, "hooks", n) for n, _ in grouped]:
                handler = document.get(trail)
                if isinstance(handler, dict) and isinstance(handler.get("command"), str):
                    words = _argv(handler) if "args" in handler else shell_words(handler["command"])
                    if start := words_before(words, "hook", event.verb):
                        yield trail, words, start


def _relaunch_hook(document: JsonText, trail: Trail, words: list[str], start: list[str]) -> None:
    handler = document.get(trail)
    if "args" in handler:
        _set_argv(document, trail, [*launcher(), *words[len(start) :]])
    else:
        # What follows may be shell syntax, which quoting it anew would turn into arguments.
        rest = re.findall(r"\s(hook\s.*)", handler["command"], re.DOTALL)
        document.set((*trail, "command"), " ".join([shlex.join(launcher()), *rest]))


class JsonServer(NamedTuple):
    settings: Mapping[str, object]
    comments: bool = False
    commas: bool = False
    """The host allows trailing ones."""
    key: str = "mcpServers"
    one_list: bool = False
    """`command` holds the arguments too."""

    def add(self, text: str) -> str:
        document, entry = self._read(text)
        if entry is None:
            joined = {"command": [*launcher(), "mcp"], **self.settings}
            document.set((self.key, NAME), joined if self.one_list else server_entry(self.settings))
        elif argv := relaunched_server(entry):
            _set_argv(document, (self.key, NAME), argv)
        return document.text

    def remove(self, text: str) -> str:
        document, entry = self._read(text)
        if server_launcher(entry):
            document.delete((self.key, NAME))
        return _close(document, text)

    def launchers(self, text: str) -> list[list[str]]:
        start = server_launcher(self._read(text)[1])
        return [start] if start else []

    def _read(self, text: str) -> tuple[JsonText, object]:
        document = _open(text, self.comments, self.commas)
        return document, _expect(document, (self.key,), dict).get(NAME)


def server_entry(settings: Mapping[str, object]) -> dict[str, object]:
    program, *arguments = launcher()
    return {"command": program, "args": [*arguments, "mcp"], **settings}


def server_launcher(entry: object) -> list[str] | None:
    return words_before(_argv(entry), "mcp") if isinstance(entry, dict) else None


def relaunched_server(entry: Any) -> list[str] | None:
    """An existing entry's command for this installation, with its flags. None if it is right."""
    start = server_launcher(entry)
    if start is None:
        raise ValueError(f'another MCP server already has the name "{NAME}"')
    return [*launcher(), *_argv(entry)[len(start) :]] if needs_replacing(start) else None


class Script(NamedTuple):
    """A whole file of ours that the host runs."""

    shipped: str

    def add(self, text: str) -> str:
        start = next(iter(self.launchers(text)), None)
        if text.strip() and not start:
            raise ValueError("it was not written by workbench")
        words = json.dumps(start if start and not needs_replacing(start) else launcher())
        shipped = Path(__file__).with_name(self.shipped).read_text("utf-8")
        source = _LAUNCHER.sub(lambda _: f"const WORKBENCH = {words};", shipped)
        return source.replace("\n", "\r\n") if "\r\n" in text else source

    def remove(self, text: str) -> str:
        return "" if self.launchers(text) else text

    def launchers(self, text: str) -> list[list[str]]:
        return [[str(word) for word in json.loads(words)] for words in _LAUNCHER.findall(text)]


def _argv(entry: dict[str, Any]) -> list[str]:
    if isinstance(entry.get("command"), list):
        return list(map(str, entry["command"]))
    arguments = entry.get("args")
    return [str(entry.get("command")), *(arguments if isinstance(arguments, list) else ())]


def _set_argv(document: JsonText, trail: Trail, argv: list[str]) -> None:
    if isinstance(document.get((*trail, "command")), list):
        document.set((*trail, "command"), argv)
        return
    document.set((*trail, "command"), argv[0])
    if document.get((*trail, "args")) != argv[1:]:
        document.set((*trail, "args"), argv[1:])


def _open(text: str, comments: bool, commas: bool = False) -> JsonText:
    document = JsonText(text if text.strip() else "{}\n", comments=comments, commas=commas)
    if not isinstance(document.value, dict):
        raise ValueError("it is not a JSON object")
    return document


def _close(document: JsonText, original: str) -> str:
    """A file that held only our entries goes with them."""
    if document.text.strip() != "{}":
        return document.text
    return original if document.text == original or not original.strip() else ""


def _expect(document: JsonText, trail: Trail, kind: type[Any]) -> Any:
    value = document.get(trail)
    if not isinstance(value, kind | None):
        name = ".".join(map(str, trail))
        raise ValueError(f"`{name}` is not {'an array' if kind is list else 'an object'}")
    return value or kind()
