"""What the hosts' own tools do. This module imports nothing, for the sake of start-up."""

EDIT_TOOLS = (
    *("edit", "write", "multiedit", "notebookedit", "write_file", "replace", "apply_patch"),
    *("create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"),
)
PATH_KEYS = ("file_path", "notebook_path", "path", "filePath")
SUMMARY_KEYS = ("command", "pattern", "query", "url", "description", *PATH_KEYS)

_OWN_PREFIXES = ("mcp__workbench__", "mcp_workbench_", "workbench__", "workbench_", "workbench-")
_OWN_READING_TOOLS = (
    *("def", "callers", "callees", "references", "implementations", "outline", "symbols", "map"),
    *("impact", "status", "ast_grep", "ripgrep", "evidence", "audit"),
)
_READING_TOOLS = (
    *("read", "grep", "glob", "ls", "notebookread", "webfetch", "websearch", "toolsearch"),
    *("todowrite", "askuserquestion", "taskcreate", "taskupdate", "tasklist", "taskget"),
    *("read_file", "read_many_files", "list_directory", "search_file_content", "grep_search"),
    *("web_fetch", "google_web_search", "write_todos", "view_image", "update_plan"),
    *("list_dir", "file_search", "semantic_search", "get_errors", "report_intent"),
)


def is_own(tool: str) -> bool:
    # Cursor leaves the server's name out, so there we go by the tool's.
    is_cursors = tool.startswith("MCP:") and tool[4:] in _OWN_READING_TOOLS
    return is_cursors or tool.startswith(_OWN_PREFIXES)


def logged_name(tool: str) -> str:
    """The name to log. Empty for our own tools, which the MCP server has logged already."""
    return "" if is_own(tool) else tool


def cannot_write(tool: str) -> bool:
    """A tool that we do not know may write."""
    for prefix in _OWN_PREFIXES:
        if tool.startswith(prefix):
            return tool.removeprefix(prefix) in _OWN_READING_TOOLS
    return is_own(tool) or tool.lower() in _READING_TOOLS


def text_of(table: object, *keys: str) -> str:
    """The first of these keys that holds text, or a command as a list of words."""
    if not isinstance(table, dict):
        return ""
    for key in keys:
        value = table.get(key)
        if isinstance(value, list) and key == "command":
            return "\n".join(map(str, value))
        if isinstance(value, str) and value:
            return value
    return ""


def duration_of(event: dict[str, object]) -> int:
    duration = event.get("duration_ms", event.get("duration"))
    return round(duration) if isinstance(duration, int | float) and 0 < duration < 1e12 else 0
