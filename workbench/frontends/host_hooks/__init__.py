"""`workbench hook`: the hook protocol of Claude Code, which Codex and Gemini CLI follow."""
