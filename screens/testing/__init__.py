"""The fourth pane, Tests or Cargo: whether the tests ran on these bytes."""
