"""Reading `[TURN] [PATH]...` from a command line."""

from collections.abc import Sequence


def turn_and_paths(turn: int | None, words: Sequence[str]) -> tuple[int | None, list[str]]:
    """Part the turn from the paths: it is a number in front, unless `--turn` has named one."""
    if turn is None and words and words[0].isdecimal() and len(words[0]) < 19:
        return int(words[0]), list(words[1:])
    return turn, list(words)
