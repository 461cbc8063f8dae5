"""Writing to the user's files. Each kind of edit makes a plan, and one apply carries it out."""

TOOLS = {
    "rewrite": "workbench.edits.rewrite:REWRITE",
    "undo": "workbench.edits.undo:UNDO",
}
