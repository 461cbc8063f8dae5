"""Writing to the user's files. Each kind of edit makes a plan, and one apply carries it out."""

TOOLS = {
    "rewrite": "workbench.edits.rewrite:REWRITE",
    "rename": "workbench.edits.rename:RENAME",
    "undo": "workbench.edits.undo:UNDO",
}
