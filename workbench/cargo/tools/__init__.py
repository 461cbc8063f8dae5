"""The ten tools, one module each."""
