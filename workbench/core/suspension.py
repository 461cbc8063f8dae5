"""Whether this process has been stopped (Ctrl-Z), and so may have missed file events."""

_resumptions = 0


def note_resumption() -> None:
    global _resumptions
    _resumptions += 1


def resumptions() -> int:
    return _resumptions
