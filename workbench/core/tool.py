"""How a tool is declared, and what its handler is given."""

import threading
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, Generic, Literal, TypeVar, cast

import msgspec

from workbench.core.cancel import CancelToken, InFlight
from workbench.core.config import Config
from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.roots import Roots


class Params(msgspec.Struct, rename="camel", kw_only=True, forbid_unknown_fields=True):
    """Base of a tool's arguments. `Annotated[..., Meta(...)]` gives limits and descriptions."""


P = TypeVar("P", bound=Params)
R = TypeVar("R")
S = TypeVar("S")


class Progress(msgspec.Struct, frozen=True, omit_defaults=True):
    message: str
    done: int | None = None
    total: int | None = None


class Resources:
    """What outlives a request, such as the index: one of each kind, closed with the service."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._open: dict[object, object] = {}

    def get(self, kind: Callable[[], S]) -> S:
        with self._lock:
            if kind not in self._open:
                self._open[kind] = kind()
            return cast(S, self._open[kind])

    def close(self) -> None:
        with self._lock:
            resources = list(self._open.values())
            self._open.clear()
        for resource in reversed(resources):
            if hasattr(resource, "close"):
                resource.close()


class Context(msgspec.Struct, frozen=True, kw_only=True):
    roots: Roots
    config: Config
    resources: Resources
    cancel: CancelToken
    progress: Callable[[Progress], None]
    trust_all: bool = False
    """`--trust`: the project's config runs as it stands."""
    long_lived: bool = False
    """More requests will follow, so watching and background work pay off."""
    session: str | None = None
    in_flight: InFlight | None = None
    only: Container[str] | None = None
    """The tools that this process serves, when that is not all of them."""
    variables: Mapping[str, str] = {}
    """Set for the project's programs, on top of our own environment."""


Lane = Literal["immediate", "index", "search", "build", "ordered"]
"""Requests wait only for others of their lane. "ordered" ones run one by one, as they arrived."""


class Tool(msgspec.Struct, Generic[P, R], frozen=True, kw_only=True):
    """The one declaration that schemas, validation, front ends and docs derive from."""

    name: str
    description: str
    """Tells a model when to use the tool."""
    params: type[P]
    result: type[R]
    run: Callable[[Context, P], Response[R]]
    render: Callable[[R], Iterable[Line]]
    """The data alone: printers add the summary, diagnostics and suggestions."""
    condense: Callable[[R, P], Iterable[Line]] | None = None
    """A leaner rendering for a model, which may fold what is long."""
    lane: Lane = "index"
    read_only: bool = True
    for_model: bool = True
    """False for what a host calls on the model's behalf, such as the turn tools."""
    despite_config: bool = False
    """It checks an agent's work, which a broken config of an untrusted project must not stop."""
    unavailable: Callable[[Context], str | None] | None = None
    """Why the tool cannot run here, with the remedy. It is then left out of `tools`."""
    applies: Callable[[Context], bool] | None = None
    """Whether this project has any use for it, so that a model is offered less."""
    text_limit: Callable[[Config], int] | None = None
    """Bytes of text, where that is configured below the general limit."""

    def why_unavailable(self, context: Context) -> str | None:
        if context.only is not None and self.name not in context.only:
            return f"The daemon serves only the index. Use `workbench agent` for {self.name}."
        return self.unavailable(context) if self.unavailable else None


AnyTool = Tool[Any, Any]
