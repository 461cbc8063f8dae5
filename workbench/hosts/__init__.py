"""One module for each agent host: its settings, its events and the replies that it takes."""
