"""Reading and writing single files safely."""

import errno
import fcntl
import math
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_access import copy_access

MAX_CONFIG_BYTES = 1024 * 1024


def read_regular(path: str | Path, limit: int) -> bytes:
    """A regular file's bytes. A FIFO, a device or a file over `limit` is a prompt OSError."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", str(path))
        if status.st_size > limit:
            raise OSError(errno.EFBIG, f"larger than {limit:,} bytes", str(path))
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def read_or_empty(path: str | Path, limit: int) -> bytes:
    """A regular file's bytes, and none where it is absent, unreadable or over `limit`."""
    try:
        return read_regular(path, limit)
    except OSError:
        return b""


def read_config_text(path: Path) -> str | None:
    """A config file's text without its BOM, or None when there is no such file."""
    try:
        return read_regular(path, MAX_CONFIG_BYTES).decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        problem = f"cannot be read: {error.strerror}. Mend or remove it."
    except UnicodeDecodeError as error:
        problem = f"is not UTF-8 (byte {error.start}). Save it as UTF-8."
    raise ToolError(Fault.INVALID_CONFIG, f"{path} {problem}", path=str(path))


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step, keeping who may use it and any symlink that leads to it."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        mode = 0o600 if target.exists() else 0o666
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            file.flush()
            copy_access(target, draft)
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exclusive_lock(path: Path, wait_seconds: float = math.inf) -> Iterator[None]:
    """Hold a lock across processes. The kernel releases it if the holder is killed."""
    deadline = time.monotonic() + wait_seconds
    with open(path, "ab") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"another process holds {path}") from None
                time.sleep(0.002)
        yield
