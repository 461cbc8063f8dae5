"""Reading request lines, whatever they hold."""

import codecs
from typing import Any, Literal

import msgspec

from workbench.core.diagnostics import Fault, ToolError, unknown_name

MAX_LINE_BYTES = 8 * 1024 * 1024

RequestId = str | int | float | None

_EXAMPLE = '{"id": 1, "tool": "def", "args": {"name": "main"}}'


class Request(msgspec.Struct, frozen=True):
    tool: str
    id: RequestId = None
    args: dict[str, Any] | None = None
    format: Literal["json", "text"] | None = None
    session: str | None = None
    """The agent session that the journal files this call under."""
    cwd: str | None = None
    """What relative paths start from, in place of the process's current folder."""
    root: str | None = None
    """A folder within the roots to treat as the project, as the daemon's clients do."""
    build: int | None = None
    """Internal: the daemon's clients say which code they would answer with themselves."""


class BadRequest(ToolError):
    def __init__(self, problem: str, request_id: RequestId = None) -> None:
        super().__init__(Fault.INVALID_REQUEST, f"{problem} Send one object a line: {_EXAMPLE}")
        self.request_id = request_id


def parse_request(line: bytes) -> Request:
    if len(line) > MAX_LINE_BYTES:
        raise BadRequest(f"The line is longer than the limit of {MAX_LINE_BYTES:,} bytes.")
    try:
        message = msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        raise BadRequest(f"The line is not UTF-8 (byte {error.start}).") from None
    except msgspec.DecodeError as error:
        raise BadRequest(f"{error}.") from None
    except RecursionError:
        raise BadRequest("The line is nested too deeply.") from None
    if not isinstance(message, dict):
        raise BadRequest("The line is not a JSON object.")
    request_id = message.get("id")
    if isinstance(request_id, dict | list | bool):
        raise BadRequest("`id` must be a string or a number.")
    for key in message:
        if key not in Request.__struct_fields__:
            raise BadRequest(unknown_name("key", key, Request.__struct_fields__), request_id)
    try:
        return msgspec.convert(message, Request)
    except msgspec.ValidationError as error:
        raise BadRequest(f"{str(error).replace('`$.', '`')[:500]}.", request_id) from None
