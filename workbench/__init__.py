"""Every Python module here is internal: the public interface is the commands and the tools."""

__version__ = "0.2.0"
