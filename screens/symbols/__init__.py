"""The Symbols pane: files, outlines, definitions and their calls."""
