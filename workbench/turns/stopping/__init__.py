"""An agent's stop: its prompt as a change, and whether to send it back."""
