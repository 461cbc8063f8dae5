"""Telling the user of a bug in workbench."""

from workbench.core import overflow
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import printable


def internal_error(error: Exception) -> ToolError:
    import traceback

    saved = overflow.save_full_output(printable(traceback.format_exc()))
    remedy = f"Please report it with the traceback in {saved}." if saved else "Please report it."
    message = f"A bug in workbench: {type(error).__name__}: {str(error)[:500]}. {remedy}"
    return ToolError(Fault.INTERNAL_ERROR, message)
