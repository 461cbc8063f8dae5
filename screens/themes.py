"""The themes, and the named styles that text takes from whichever is in use."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rich.style import Style
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

_HUES = ("primary", "secondary", "accent", "success", "warning", "error")
_GREYS = ("background", "surface", "panel", "border", "foreground")


def _theme(name: str, *, dark: bool, greys: str, hues: str) -> Theme:
    colours: dict[str, Any] = dict(zip((*_GREYS, *_HUES), f"{greys} {hues}".split(), strict=True))
    border = colours.pop("border")
    variables = {f"text-{hue}": colours[hue] for hue in _HUES}
    variables |= {"border-blurred": border, "footer-key-foreground": colours["primary"]}
    variables |= {"scrollbar": border, "scrollbar-background": colours["background"]}
    return Theme(name, dark=dark, variables=variables, **colours)


_ANSI = BUILTIN_THEMES["ansi-dark"]
THEMES = (
    _theme(
        "dark",
        dark=True,
        greys="#14161b #1c1f27 #232833 #39404f #d5d9e2",
        hues="#7aa7f0 #6cc5cf #c39af0 #8ccb7e #e5b86b #f0798a",
    ),
    _theme(
        "light",
        dark=False,
        greys="#fbfbf9 #f0f0ec #e4e6ea #c2c6cf #24282f",
        hues="#2a5db0 #0f7482 #8140b8 #2c7a33 #94600a #c0303f",
    ),
    replace(
        _ANSI,
        name="terminal",
        accent="ansi_magenta",
        variables={**_ANSI.variables, "border-blurred": "ansi_bright_black"},
    ),
)


def styles_of(theme: Theme, variables: Mapping[str, str]) -> dict[str, Style]:
    """Besides colour, a mark has a shape, which is all that is left of it under NO_COLOR."""
    colours = {hue: Color.parse(variables[hue if theme.ansi else f"text-{hue}"]) for hue in _HUES}
    primary, secondary, accent, success, warning, error = (
        Style(color=colour.rich_color) for colour in colours.values()
    )
    background = Color.parse(variables["background"])
    foreground = Color.parse(variables["foreground"])

    def tint(colour: Color, share: float, on_a_terminal: str) -> Style:
        if theme.ansi:
            return Style.parse(on_a_terminal)
        return Style(bgcolor=background.blend(colour, share).rich_color)

    muted = Style(dim=True)
    if not theme.ansi:
        muted = Style(color=background.blend(foreground, 0.58).rich_color)
    bold, badge = Style(bold=True), Style(bold=True, reverse=True)
    return {
        "path": primary,
        "number": muted,
        "name": bold,
        "muted": muted,
        "key": primary + bold,
        "heading": accent + bold,
        "good": success,
        "warning": warning,
        "error": error,
        "info": secondary,
        "match": tint(colours["warning"], 0.26, "reverse") + bold,
        "capture": tint(colours["secondary"], 0.34, "cyan") + Style(underline=True),
        "cursor": tint(colours["primary"], 0.22, "bold"),
        "resting-cursor": tint(foreground, 0.08, "none"),
        "chosen": tint(colours["primary"], 0.3, "reverse") + bold,
        "added": tint(colours["success"], 0.12, "green"),
        "removed": tint(colours["error"], 0.12, "red"),
        "added-word": tint(colours["success"], 0.3, "reverse") + bold,
        "removed-word": tint(colours["error"], 0.3, "reverse") + bold,
        "good-badge": success + badge,
        "warning-badge": warning + badge,
        "error-badge": error + badge,
        "muted-badge": muted + badge,
        "keyword": accent,
        "string": success,
        "constant": warning,
        "function": primary,
        "type": secondary,
        "comment": muted + Style(italic=True),
    }
