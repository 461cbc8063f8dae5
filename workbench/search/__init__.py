"""Structural search (ast-grep) and text search (ripgrep)."""

TOOLS: dict[str, str] = {
    "ast_grep": "workbench.search.structural.tool:AST_GREP",
    "ripgrep": "workbench.search.text.tool:RIPGREP",
}
