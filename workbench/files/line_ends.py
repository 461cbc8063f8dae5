"""The line ends of tracked files. git may call a file clean whichever ones it has."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workbench.core.git import Git
from workbench.files.file_state import read_state


class LineEnds(NamedTuple):
    digest: str
    """Of the file on the disk, to check what is rebuilt from its blob."""
    mixed: str
    """For each line, "1" if it ends in CRLF and else "0". Empty if all lines end alike."""

    def applied_to(self, blob: bytes) -> bytes:
        if not self.mixed:
            return blob.replace(b"\n", b"\r\n")
        *lines, last = blob.split(b"\n")
        ends = (b"\r\n" if flag == "1" else b"\n" for flag in self.mixed)
        return b"".join(line + end for line, end in zip(lines, ends, strict=False)) + last


def converted_files(
    git: Git, commit: str, sizes: Mapping[str, int]
) -> Iterator[tuple[str, LineEnds]]:
    """Those that differ in size from their blob. `sizes` has the clean files, by path."""
    for entry in git.output("ls-tree", "-r", "-z", "-l", commit).split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        path, size = git.path_text(name), facts.split()[-1]
        if path in sizes and size.isdigit() and int(size) != sizes[path]:
            state = read_state(path)
            content, mixed = state.content or b"", ""
            if 0 < content.count(b"\r\n") < content.count(b"\n"):
                lines = content.split(b"\n")[:-1]
                mixed = "".join("1" if line.endswith(b"\r") else "0" for line in lines)
            yield path, LineEnds(state.digest, mixed)
