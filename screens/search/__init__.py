"""The Search pane: structural, rule and text search as you type."""
