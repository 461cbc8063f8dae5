"""The MCP server in Codex's config.toml. Each edit is proved by parsing the result."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.core.toml import parse_toml
from workbench.hosts.settings.parts import NAME, relaunched_server, server_entry, server_launcher

_HEADER = rf"""^[ \t]*\[\s*["']?mcp_servers["']?\s*\.\s*["']?{NAME}["']?\s*"""
# Up to the next header, without the blank lines and comments that lead into it.
_BODY = r"[^\n]*\n?(?:(?>(?:[ \t]*(?:#[^\n]*)?\r?\n)*)[ \t]*[^\s\[#][^\n]*\n?)*"
_WITH_SUBTABLES = re.compile(rf"(?:^\r?\n)?{_HEADER}[\].]{_BODY}", re.MULTILINE)


class TomlServer(NamedTuple):
    settings: Mapping[str, object]

    def add(self, text: str) -> str:
        entry = _split(text)[0]
        if entry is None:
            entry = server_entry(self.settings)
            newline = "\r\n" if "\r\n" in text else "\n"
            gap = "" if not text else newline if text.endswith("\n") else newline * 2
            lines = [f"[mcp_servers.{NAME}]", *(f"{k} = {_spell(v)}" for k, v in entry.items())]
            return _proved(text, text + gap + newline.join([*lines, ""]), entry)
        changes: dict[str, object] = {}
        if argv := relaunched_server(entry):
            changes = {"command": argv[0], "args": argv[1:]}
        # A list from an earlier release gains this one's variables, and keeps the user's.
        passed, wanted = entry.get("env_vars"), self.settings.get("env_vars")
        if (
            isinstance(passed, list)
            and isinstance(wanted, list)
            and _is_earlier_list(passed, wanted)
        ):
            changes["env_vars"] = [*passed, *(name for name in wanted if name not in passed)]
        if not changes:
            return text
        import tomlkit

        document: Any = tomlkit.parse(text)
        document["mcp_servers"][NAME].update(changes)
        return _proved(text, tomlkit.dumps(document), entry | changes)

    def remove(self, text: str) -> str:
        return _proved(text, _WITH_SUBTABLES.sub("", text), None) if self.launchers(text) else text

    def launchers(self, text: str) -> list[list[str]]:
        start = server_launcher(_split(text)[0])
        return [start] if start else []


def _is_earlier_list(passed: list[object], wanted: list[str]) -> bool:
    """A list that has our newest name was written by this release, and then edited on purpose."""
    return all(isinstance(name, str) for name in passed) and wanted[-1] not in passed


def _split(text: str) -> tuple[Any, object]:
    """Our entry, and everything else."""
    table = parse_toml(text, parse_float=str)
    servers = table.setdefault("mcp_servers", {})
    if not isinstance(servers, dict):
        raise ValueError("`mcp_servers` is not a table")
    return servers.pop(NAME, None), table


def _proved(before: str, after: str, entry: object) -> str:
    try:
        if _split(after) == (entry, _split(before)[1]):
            return after
    except tomllib.TOMLDecodeError:
        pass
    raise ValueError("its servers are not each under a [mcp_servers.NAME] header")


def _spell(value: object) -> str:
    """Write a string, boolean, number or array as TOML, which spells them as JSON does."""
    return json.dumps(value, ensure_ascii=False)
