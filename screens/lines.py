"""The base of every list and viewer: it draws only the lines that are visible."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

from workbench.screens.keys import key
from workbench.screens.labels import Piece, Place, label


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS = [
        key("j,down", "move('down')", None, "Down"),
        key("k,up", "move('up')", None, "Up"),
        key("pagedown,ctrl+d", "move('page_down')", None, "A page down"),
        key("pageup,ctrl+u", "move('page_up')", None, "A page up"),
        key("g,home", "move('top')", None, "To the top"),
        key("G,end", "move('bottom')", None, "To the bottom"),
        key("l,right", "move('right')", None, "Unfold, or scroll right"),
        key("h,left", "move('left')", None, "Fold, or scroll left"),
        key("z", "zoom", None, "Let this box fill the screen, or undo that"),
    ]

    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(id=id)
        self._titles = [label(), label()]
        """Setting either redraws the whole box, even when it is the same."""
        self._base_style = Style()
        self.set_title(title)
        self._notice: Sequence[Text] = ()
        self._wrapped_notice: tuple[int, list[Text]] = (0, [])

    @property
    def place(self) -> Place | None:
        """What the editor would open."""
        return None

    def set_title(self, *pieces: Piece, below: Piece = "") -> None:
        if (title := label(*pieces)) != self._titles[0]:
            self.border_title = self._titles[0] = title
        self.set_subtitle(below)

    def set_subtitle(self, *pieces: Piece) -> None:
        if (subtitle := label(*pieces)) != self._titles[1]:
            self.border_subtitle = self._titles[1] = subtitle

    def set_notice(self, lines: Sequence[Text]) -> None:
        """What stands in the box while it is empty."""
        if lines != self._notice:
            self._notice, self._wrapped_notice = lines, (0, [])
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base_style = self.rich_style
        return super().render_lines(crop)

    def notice_line(self, y: int) -> Strip:
        width = max(1, self.size.width - 2)
        if self._wrapped_notice[0] != width:
            console, fitting = self.app.console, self._notice[:200]
            parts = [part for line in fitting for part in line[:4000].wrap(console, width)]
            self._wrapped_notice = width, parts
        lines = self._wrapped_notice[1]
        if len(lines) + 1 < self.size.height:
            y -= 1  # there is room for an empty line above it
        return self.strip(label(" ", lines[y]) if 0 <= y < len(lines) else label())

    def strip(self, text: Text, style: str = "none", start: int = 0, width: int = 0) -> Strip:
        """The cells of a line from `start`, filling the box or `width`."""
        console = self.app.console
        base = self._base_style + console.get_style(style)
        strip = Strip(Segment.apply_style(text.render(console), base))
        return strip.crop_extend(start, start + (width or self.size.width), base)

    def distance(self, direction: str) -> int:
        page, everything = max(1, self.size.height - 1), self.virtual_size.height
        down = {"down": 1, "page_down": page, "bottom": everything}
        up = {"up": -1, "page_up": -page, "top": -everything}
        return (down | up).get(direction, 0)

    def action_zoom(self) -> None:
        if self.is_maximized:
            self.screen.minimize()
        elif not self.screen.is_modal:
            self.screen.maximize(self, container=False)

    def action_move(self, direction: str) -> None:
        raise NotImplementedError
