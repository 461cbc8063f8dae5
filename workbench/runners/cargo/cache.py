from workbench.files.cache import load, save

__all__ = ["load", "save"]
