"""What a tree looked like when it was last seen, as far as `stat` can vouch for it."""

import msgspec

from workbench.files.layout import TrackedIgnored, TreeLayout


class SourceEntry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A source file. It is pending until it has a `content` or is `skipped`."""

    signature: int
    size: int
    hard_linked: bool
    content: int = 0
    skipped: str | None = None


class StoredTree(msgspec.Struct):
    layout: TreeLayout = msgspec.field(default_factory=TreeLayout)
    files: dict[str, SourceEntry] = {}
    unsupported: dict[str, int] = {}
    """The signatures of files that may hold code, but in no language that we read."""
    tracked_ignored: TrackedIgnored = msgspec.field(default_factory=TrackedIgnored)
