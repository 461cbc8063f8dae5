"""Giving a new file the owner, group, access lists and attributes of the one it replaces."""

import errno
import os
import stat
import sys
from pathlib import Path

# The kernel derives these from the content.
_CHECKSUMS = ("security.ima", "security.evm")
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4


def copy_access(original: Path, draft: Path) -> None:
    """Copy all that says who may use `original`, or raise OSError. Write the content first.

    Nothing is copied unless both are regular files, or both are symlinks.
    """
    try:
        old, new = os.lstat(original), os.lstat(draft)
    except (FileNotFoundError, NotADirectoryError):
        return
    if stat.S_IFMT(old.st_mode) != stat.S_IFMT(new.st_mode):
        return
    kept = "owner and group"
    try:
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(draft, old.st_uid, old.st_gid, follow_symlinks=False)
        if stat.S_ISREG(old.st_mode):
            kept = "access list and extended attributes"
            _copy_attributes(original, draft)
            kept = "mode"
            os.chmod(draft, stat.S_IMODE(old.st_mode))
    except OSError as error:
        reason = f"its {kept} cannot be kept ({error.strerror})"
        raise OSError(error.errno, reason, str(original)) from None


if sys.platform == "darwin":

    def _copy_attributes(original: Path, draft: Path) -> None:
        import ctypes

        copyfile = ctypes.CDLL(None, use_errno=True).copyfile
        if copyfile(bytes(original), bytes(draft), None, _COPYFILE_ACL | _COPYFILE_XATTR) < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

else:

    def _copy_attributes(original: Path, draft: Path) -> None:
        wanted, present = _attributes(original), _attributes(draft)
        # A new file inherits its folder's default access list.
        for name in present.keys() - wanted.keys():
            os.removexattr(draft, name)
        # An access list comes last, since it may take away the right to set the others.
        for name in sorted(wanted, key=lambda name: name.startswith("system.")):
            if present.get(name) != wanted[name]:
                os.setxattr(draft, name, wanted[name])

    def _attributes(path: Path) -> dict[str, bytes]:
        try:
            names = os.listxattr(path)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return {}
        return {name: os.getxattr(path, name) for name in names if name not in _CHECKSUMS}
