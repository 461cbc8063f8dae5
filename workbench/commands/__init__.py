"""What a shell line runs: its commands by the bash grammar, and one table of programs."""
