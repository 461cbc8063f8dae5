"""The help page, written from the bindings as the user has mapped them."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.text import Text
from textual.app import App
from textual.binding import Binding

from workbench.screens.catalog import PANES
from workbench.screens.keys import declared
from workbench.screens.labels import label
from workbench.screens.lines import Lines
from workbench.screens.pane import Pane
from workbench.screens.rows import RowList


def key_groups(app: App[Any], first: str) -> dict[str, list[Binding]]:
    panes = sorted(PANES.items(), key=lambda entry: entry[0] != first)
    own, *others = ((entry.title, declared(entry.load().BINDINGS)) for _, entry in panes)
    everywhere = declared([*app.BINDINGS, *Pane.BINDINGS])
    lists = declared([*Lines.BINDINGS, *RowList.BINDINGS])
    return dict([own, ("Everywhere", everywhere), ("Lists and previews", lists), *others])


def help_lines(app: App[Any], first: str, keymap: Mapping[str, str]) -> Iterator[Text]:
    for title, bindings in key_groups(app, first).items():
        yield label((title, "heading"))
        for binding in bindings:
            keys = keymap.get(binding.id or "", binding.key).split(",")
            shown = " ".join(app.get_key_display(binding.with_key(each.strip())) for each in keys)
            meaning = f"{binding.tooltip:<45} "
            yield label((f" {shown:<11}", "key"), " ", meaning, (binding.id or "", "muted"))
        yield label()
    yield label(('Remap a key in config.toml: [ui.keys] then, say, edit = "o".', "muted"))
