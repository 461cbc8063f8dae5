"""What every tool shares: responses, roots, the subprocess runner, the walk, config."""
