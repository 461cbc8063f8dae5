"""Definitions, calls and outlines, from tree-sitter and a SQLite cache."""

TOOLS = {
    "def": "workbench.index.queries.definitions:DEF",
    "callers": "workbench.index.queries.callers:CALLERS",
    "references": "workbench.index.queries.references:REFERENCES",
    "outline": "workbench.index.queries.outline:OUTLINE",
    "symbols": "workbench.index.queries.symbols:SYMBOLS",
    "impact": "workbench.index.queries.impact:IMPACT",
    "status": "workbench.index.queries.status:STATUS",
}
