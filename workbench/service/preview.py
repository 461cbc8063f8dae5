"""A file's lines, for a person to look at."""

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import read_regular
from workbench.core.response import Response
from workbench.core.text import source_lines
from workbench.core.tool import Context
from workbench.service.workbench import Call, Workbench

MAX_PREVIEW_BYTES = 32 * 1024 * 1024


def read_lines(workbench: Workbench, path: str, call: Call) -> Response[list[str]]:
    return workbench.perform(lambda context: Response(_lines(context, path), ""), call)


def _lines(context: Context, path: str) -> list[str]:
    scope = context.roots.resolve(path)
    try:
        content = read_regular(scope.path, MAX_PREVIEW_BYTES)
    except OSError as error:
        message = f"{scope.path} cannot be shown: {error.strerror}. Open it in your editor."
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None
    lines = source_lines(content)
    return lines if lines[-1] else lines[:-1]
