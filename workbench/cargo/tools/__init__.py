"""The ten tools."""
