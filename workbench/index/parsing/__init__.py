"""From the bytes of one source file to its definitions, calls and imports."""
