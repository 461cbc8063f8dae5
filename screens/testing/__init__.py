"""The Cargo pane: whether the tests ran on these bytes."""
