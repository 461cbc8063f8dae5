"""What ast-grep's `--inspect=entity` tells of each file, and of what its walk could not read."""

import re

_FILE = re.compile(r"^sg: entity\|file\|(.*?): (skipped|language)=([\w,=]+)$", re.M | re.S)
# A file's line is written in pieces, so another thread's error may begin in the middle of it.
_ERROR = re.compile(r"ERROR: (?!.*: (?:skipped|language)=[\w,=]+$)(.*)\n?", re.M)
_UNREADABLE = re.compile(r"(.+?): (?:IO error .*: )?([^:]+) \(os error \d+\)")


def traced_files(trace: str) -> list[tuple[str, str, str]]:
    """Each name, then `skipped` with the reason or `language` with the language."""
    return _FILE.findall(_ERROR.sub("", trace))


def unreadable_paths(trace: str) -> dict[str, str]:
    """The paths that ast-grep could not read, with the reasons."""
    errors = filter(None, map(_UNREADABLE.fullmatch, _ERROR.findall(trace)))
    return {error[1]: error[2].lower() for error in errors}
