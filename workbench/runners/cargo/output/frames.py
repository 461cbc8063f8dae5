"""Telling the project's files from those of registries and toolchains."""

import os
import re
from pathlib import Path

_FOREIGN = re.compile(
    r"^<|^/rustc/|^/rust/deps/|^library/(std|core|alloc|test)/|/rustlib/src/|/\.rustup/"
    r"|/registry/src/|/git/checkouts/|/rustdoctest\w+/|/build/[^/]+-[0-9a-f]{16}/out/"
)
_VENDORED = re.compile(r"(.*/vendor/[^/]+)/")


def project_path(name: str, *bases: str | Path) -> str | None:
    """The absolute path of a frame's file, taken from the first base where it exists."""
    if _FOREIGN.search(name) or "\0" in name:
        return None
    candidates = [os.path.normpath(os.path.join(base, name)) for base in bases]
    path = next((each for each in candidates if os.path.isfile(each)), candidates[0])
    vendored = _VENDORED.match(path)
    return None if vendored and os.path.exists(f"{vendored[1]}/.cargo-checksum.json") else path
