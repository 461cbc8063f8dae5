"""One module a command. Each offers `command`; its file name is the command's name."""
