"""pytest, driven through a plugin that the project's own interpreter loads."""
