import errno
import os
import struct
import subprocess
import sys

import pytest

from tests.support import codes
from workbench.core.file_io import write_atomically

REWRITE = {"pattern": "old($A)", "replacement": "new($A)", "apply": True}


def share_with_a_user(path, name="system.posix_acl_access"):
    if sys.platform == "darwin":
        subprocess.run(["chmod", "+a", "daemon allow read", path], check=True)
        subprocess.run(["xattr", "-w", "user.note", "mine", path], check=True)
        return
    entries = [(1, 7, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    listed = b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(path, name, struct.pack("<I", 2) + listed)
    os.setxattr(path, "user.note", b"mine")
    if os.geteuid() == 0 and path.is_file():
        os.chown(path, 1234, 1235)


def access_of(path):
    if sys.platform == "darwin":
        attributes = subprocess.check_output(["ls", "-le@", path]).splitlines()[1:]
    else:
        attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode, attributes


def test_a_rewrite_its_undo_and_a_config_write_keep_who_may_use_a_file(project, workbench):
    share_with_a_user(path := project.write("a.py", "old(1)\n"))
    before = access_of(path)
    assert workbench.call("rewrite", REWRITE).ok
    assert (path.read_text(), access_of(path)) == ("new(1)\n", before)
    assert workbench.call("undo", {"apply": True}).ok
    assert (path.read_text(), access_of(path)) == ("old(1)\n", before)
    write_atomically(path, b"x")
    assert (path.read_text(), access_of(path)) == ("x", before)


def test_a_file_that_moves_with_its_class_keeps_it_too(project, workbench):
    share_with_a_user(path := project.write("Cart.java", "// A Cart.\nclass Cart {}\n"))
    before = access_of(path)
    assert workbench.call("rename", {"name": "Cart", "newName": "Basket", "apply": True}).ok
    assert access_of(project.root / "Basket.java") == before
    assert workbench.call("undo", {"apply": True}).ok
    assert access_of(path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="default access lists are Linux's")
def test_a_file_gains_no_access_list_from_its_folder(project, workbench):
    before = access_of(path := project.write("src/a.py", "old(1)\n"))
    share_with_a_user(path.parent, "system.posix_acl_default")
    assert workbench.call("rewrite", REWRITE).ok
    assert access_of(path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="macOS copies them with another call")
def test_access_that_cannot_be_kept_refuses_the_edit(project, workbench, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    share_with_a_user(path := project.write("a.py", "old(1)\n"))
    monkeypatch.setattr(os, "setxattr", refuse)
    response = workbench.call("rewrite", REWRITE)
    assert (codes(response), path.read_text()) == (["STATE_UNAVAILABLE"], "old(1)\n")
    assert "cannot be kept" in response.summary
