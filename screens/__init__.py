"""The panes of the terminal UI and the widgets they share."""
