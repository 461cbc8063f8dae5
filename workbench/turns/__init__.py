"""Edit hooks, run for each edit and at the end of an agent's turn."""

TOOLS = {
    "turn_begin": "workbench.turns.tools.turn_begin:TURN_BEGIN",
    "file_edited": "workbench.turns.tools.file_edited:FILE_EDITED",
    "tool_used": "workbench.turns.tools.tool_used:TOOL_USED",
    "turn_end": "workbench.turns.tools.turn_end:TURN_END",
    "turn_log": "workbench.turns.tools.turn_log:TURN_LOG",
    "turn_diff": "workbench.turns.tools.turn_diff:TURN_DIFF",
    "note": "workbench.turns.tools.note:NOTE",
}
