"""The Turns pane: what agents did, live from the journal."""
