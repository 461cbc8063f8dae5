"""What a tree looked like when it was last seen, as far as `stat` can vouch for it."""

import msgspec


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A source file. It is pending until it has a `content` or is `skipped`."""

    signature: int
    size: int
    hard_linked: bool
    content: int = 0
    skipped: str | None = None


class Layout(msgspec.Struct):
    """While these signatures hold, a walk would list the same files."""

    folders: dict[str, int] = {}
    ignore_files: dict[str, int] = {}
    outer_rules: dict[str, int] = {}
    """Files that bear on what is ignored, in places that are not watched."""
    manifests: set[str] = set()
    unreadable: dict[str, str] = {}


class Snapshot(msgspec.Struct):
    layout: Layout = msgspec.field(default_factory=Layout)
    files: dict[str, Entry] = {}
