"""Every tool by name. A tool's module is imported only when it is used, to start fast."""

from importlib import import_module

from workbench import checking, edits, index, runners, search, turns
from workbench.core.diagnostics import Fault, ToolError, nearest, unknown_name
from workbench.core.tool import AnyTool

INDEX_TOOLS = {**index.TOOLS, "impact": "workbench.service.impact:IMPACT"}
"""Those that a daemon serves."""

_DECLARATIONS = {
    "tools": "workbench.service.meta:TOOLS",
    "cancel": "workbench.service.meta:CANCEL",
    **search.TOOLS,
    **INDEX_TOOLS,
    **checking.TOOLS,
    **edits.TOOLS,
    **turns.TOOLS,
    **runners.TOOLS,
    **runners.RUST_TOOLS,
}


def tool_names() -> list[str]:
    return list(_DECLARATIONS)


def find_tool(name: str) -> AnyTool:
    if name not in _DECLARATIONS:
        message = unknown_name("tool", name, tool_names())
        raise ToolError(Fault.UNKNOWN_TOOL, message, suggestions=nearest(name, _DECLARATIONS))
    module, _, attribute = _DECLARATIONS[name].partition(":")
    tool: AnyTool = getattr(import_module(module), attribute)
    return tool


def all_tools() -> list[AnyTool]:
    return [find_tool(name) for name in _DECLARATIONS]
