"""Responses as they go on the wire, as data or as text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from workbench.core import overflow
from workbench.core.rendering import Line, Span, diagnostic_line, print_lines
from workbench.core.response import Response


def encode_line(message: object) -> bytes:
    try:
        return msgspec.json.encode(message) + b"\n"
    except UnicodeEncodeError:
        # A file name that is not UTF-8 decodes to lone surrogates, which JSON readers refuse.
        import json

        text = json.dumps(msgspec.to_builtins(message), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace") + b"\n"


def envelope(
    request_id: object, response: Response[Any], text: str | None = None
) -> dict[str, Any]:
    metadata: dict[str, object] = {
        "durationMs": response.duration_ms,
        "truncated": response.truncated,
    }
    if response.full_output:
        metadata["fullOutput"] = response.full_output
    data = {} if response.data is None else response.data
    return {
        "id": request_id,
        "ok": response.ok,
        "attention": response.attention,
        "summary": response.summary,
        **({"data": data} if text is None else {"text": text}),
        "diagnostics": [msgspec.structs.replace(d, plain=None) for d in response.diagnostics],
        "suggestions": response.suggestions,
        "commands": response.commands,
        "metadata": metadata,
    }


def footer_lines(response: Response[Any]) -> list[Line]:
    """What follows the data: the summary, diagnostics and suggestions."""
    lines: list[Line] = []
    if all(diagnostic.message != response.summary for diagnostic in response.diagnostics):
        lines.append([Span(response.summary, "dim")])
    lines += map(diagnostic_line, response.diagnostics)
    lines += ([Span("suggestion: ", "info"), suggestion] for suggestion in response.suggestions)
    return lines


def model_text(response: Response[Any], body: Iterable[Line], cwd: Path, max_bytes: int) -> str:
    """The bounded text for a model. A cut is noted on the response."""
    text, cut, saved = overflow.fit(
        "\n".join(print_lines(body, cwd)),
        "\n".join(print_lines(footer_lines(response), cwd)),
        min(max_bytes, overflow.MAX_BYTES),
    )
    response.truncated |= cut
    response.full_output = saved or response.full_output
    return text
