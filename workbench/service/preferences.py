"""What the UI remembers between runs. Losing it must never stop the UI."""

from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular, write_atomically
from workbench.core.folders import data_folder, make_private

MAX_SEARCHES = 100
MAX_SEARCH_BYTES = 4000


class PastSearch(msgspec.Struct, frozen=True):
    mode: str
    query: str
    language: str = ""
    path: str = ""
    globs: str = ""


class Preferences(msgspec.Struct):
    theme: str | None = None
    theme_in_config: str | None = None
    """What the config named when `theme` was picked: editing the config outranks an older pick."""
    searches: list[PastSearch] = []


def load() -> Preferences:
    try:
        return msgspec.json.decode(read_regular(_path(), MAX_CONFIG_BYTES), type=Preferences)
    except (OSError, ValueError):
        return Preferences()


def chosen_theme(in_config: str | None) -> str | None:
    kept = load()
    return (kept.theme if kept.theme_in_config == in_config else None) or in_config


def remember_theme(theme: str, in_config: str | None) -> None:
    _save(msgspec.structs.replace(load(), theme=theme, theme_in_config=in_config))


def remember_search(search: PastSearch) -> None:
    kept = load()
    if len(msgspec.json.encode(search)) <= MAX_SEARCH_BYTES:
        kept.searches = [search, *(s for s in kept.searches if s != search)][:MAX_SEARCHES]
        _save(kept)


def _save(preferences: Preferences) -> None:
    with suppress(OSError):
        make_private(data_folder())
        write_atomically(_path(), msgspec.json.encode(preferences))


def _path() -> Path:
    return data_folder() / "ui.json"
