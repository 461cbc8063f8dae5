"""One name for each file, on a file system that ignores letter case or the form of accents."""

import os
from pathlib import Path
from unicodedata import normalize


def stored_spelling(path: Path) -> Path:
    """The path as the disk spells it. A part that does not exist stays as it was given."""
    if not _has_other_spellings(path):
        return path
    stored = Path(path.anchor)
    for part in path.parts[1:]:
        stored /= _stored_name(stored, part)
    return stored


def _has_other_spellings(path: Path) -> bool:
    """Whether the nearest part that exists also answers to a name that is spelt differently."""
    existing = next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
    text = str(existing)
    others = {text.swapcase(), os.path.join(existing.parent, existing.name.swapcase())}
    if not text.isascii():
        others |= {normalize("NFC", text), normalize("NFD", text)}
    return any(os.path.lexists(other) for other in others - {text})


def _stored_name(folder: Path, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names or not os.path.lexists(folder / name):
        return name
    return next((each for each in names if _folded(each) == _folded(name)), name)


def _folded(name: str) -> str:
    return normalize("NFD", name).casefold()
