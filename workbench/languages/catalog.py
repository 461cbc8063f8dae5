"""What resolving a call may ask of the index, and what it answers."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from workbench.languages.facts import Definition, Module, Topic

MAX_CACHED_MODULES = 384

Confidence = Literal["resolved", "external", "name"]


class Located(NamedTuple):
    path: str
    definition: Definition


class Resolution(NamedTuple):
    confidence: Confidence
    path: str | None = None
    definition: Definition | None = None
    """Set, with `path`, only when resolved."""
    via: Located | None = None
    """The variable or the field that was named, when it only holds the definition."""
    outside_type: str | None = None
    """The type whose member is external. A class of the project may still derive from it."""

    @property
    def target(self) -> Located | None:
        return Located(self.path, self.definition) if self.path and self.definition else None

    @property
    def targets(self) -> list[Located]:
        """The definition that a use leads to, and the variable through which it does."""
        return [each for each in (self.target, self.via) if each]


class Catalog(Protocol):
    """The files of one root that are not ignored, at one moment. Paths are absolute."""

    @property
    def root(self) -> str: ...

    def has_source(self, path: str) -> bool: ...

    def sources_in(self, folder: str) -> Sequence[str]:
        """The source files directly in a folder."""

    def folders_named(self, name: str) -> Sequence[str]:
        """Every folder with this base name, the root included."""

    def files_named(self, name: str) -> Sequence[str]:
        """Every file with this base name: sources, and manifests such as Cargo.toml."""

    def real_path(self, path: str) -> str:
        """Where a path leads if it passes through one of the root's symlinks."""

    def files_with(self, topic: Topic, name: str) -> Sequence[str]:
        """The source files on a topic, and rarely some others."""

    def aliases_of(self, name: str) -> Sequence[str]:
        """The other names under which some file hands this one on."""

    def sources(self) -> Iterable[str]: ...

    def module(self, path: str) -> Module | None:
        """A file's facts, parsed now if need be. None for one that is absent or skipped."""

    def read_manifest(self, path: str) -> bytes | None:
        """A small file that steers resolution. A change to it discards the resolver."""
