"""Noting each file of the user's own that a run in the mirror loads, which voids its answer."""

import json
from collections.abc import Iterable
from pathlib import Path

_PYTHON = """\
import os, sys
def _note(event, arguments, real=os.path.realpath, open=open):
    name = getattr(arguments[0], "co_filename", "") if event == "exec" else ""
    if name.startswith("/") and not name.startswith(MIRROR) and real(name).startswith(ORIGIN):
        with open(LOG, "a") as log:
            log.write(name + "\\n")
getattr(sys, "addaudithook", id)(_note)
"""
_NODE = """\
const fs = require("node:fs");
const { appendFileSync } = fs;
for (const [owner, name] of [[fs, "readFileSync"], [fs, "readFile"], [fs.promises, "readFile"]]) {
  const read = owner[name];
  owner[name] = Object.assign(function (file) {
    const path = file instanceof URL ? decodeURIComponent(file.pathname) : String(file);
    if (path.startsWith(ORIGIN) && !path.startsWith(MIRROR)) appendFileSync(LOG, `${path}\\n`);
    return read.apply(this, arguments);
  }, read);
}
"""


class OriginCheck:
    def __init__(self, folder: Path, origin: Path, environments: Iterable[Path]) -> None:
        """`folder` holds the mirror, and `environments` are its copies of virtual environments."""
        self._log, preload = folder / "leaks", folder / "origin-check.cjs"
        self._log.write_text("")
        values = {"MIRROR": f"{folder}/", "ORIGIN": f"{origin}/", "LOG": str(self._log)}
        names = [
            f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items()
        ]
        preload.write_text("".join(f"const {each}" for each in names) + _NODE, "utf-8")
        self.node_options = f"--require {json.dumps(str(preload), ensure_ascii=False)}"
        # A .pth file also reaches the children that have no environment.
        for packages in (p for each in environments for p in each.glob("lib/*/site-packages")):
            (packages / "_workbench_origin.py").write_text("".join(names) + _PYTHON, "utf-8")
            (packages / "_workbench_origin.pth").write_text("import _workbench_origin\n")

    def leaked(self) -> str:
        """The first such file, if there was one."""
        return self._log.read_text("utf-8", "replace").partition("\n")[0]
