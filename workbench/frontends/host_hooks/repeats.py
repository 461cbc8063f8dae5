"""Serving an event once where a host loads two sets of our hooks. Imports little, for start-up."""

import fcntl
import os
from binascii import crc32

from workbench.journal.quick_call import usual_journal_path

MAX_REMEMBERED = 100
# With one of these, no later event is the same as this one.
_STAMPS = ("timestamp", "generation_id", "tool_use_id")


def is_repeat(step: str, event: dict[str, object]) -> bool:
    """Whether another process has taken this event. If none has, this one takes it."""
    session, digest = (
        f"{crc32(ascii(each).encode()):x}" for each in (event.get("session_id"), event)
    )
    is_stamped = any(event.get(key) for key in _STAMPS)
    folder = os.path.dirname(usual_journal_path())
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        descriptor = os.open(os.path.join(folder, "hook-events"), os.O_RDWR | os.O_CREAT, 0o600)
        with open(descriptor, "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            rows = [line.split() for line in file.read().decode(errors="replace").splitlines()]
            # Every hook of one step has ended before the session's next step begins.
            rows = [row for row in rows if len(row) == 4 and (row[0] != session or row[1] == step)]
            takers = [row[3] for row in rows if row[:3] == [session, step, digest]]
            if takers and (is_stamped or _is_running(takers[-1])):
                return True
            rows.append([session, step, digest, str(os.getpid())])
            file.seek(0)
            file.write("\n".join(map(" ".join, rows[-MAX_REMEMBERED:])).encode())
            file.truncate()
    except OSError:
        pass  # Checking twice is better than not at all.
    return False


def _is_running(pid: str) -> bool:
    try:
        os.kill(int(pid), 0)
    except (OSError, ValueError):
        return False
    return int(pid) != os.getpid()
