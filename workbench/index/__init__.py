"""Definitions, calls and outlines, from tree-sitter and a SQLite cache."""

TOOLS = {
    "def": "workbench.index.tools.definitions:DEF",
    "callers": "workbench.index.tools.callers:CALLERS",
    "callees": "workbench.index.tools.callees:CALLEES",
    "implementations": "workbench.index.tools.implementations:IMPLEMENTATIONS",
    "references": "workbench.index.tools.references:REFERENCES",
    "outline": "workbench.index.tools.outline:OUTLINE",
    "symbols": "workbench.index.tools.symbols:SYMBOLS",
    "map": "workbench.index.tools.code_map:MAP",
    "status": "workbench.index.tools.status:STATUS",
}
