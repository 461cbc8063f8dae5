"""Replaying a page's `console` blocks, and holding the output against what the page shows.

The blocks of one page run in order, in one sample project. A `<!-- setup` comment holds shell lines
that run unseen. In the output shown, `...` stands for any text, and a duration for any duration.
"""

import os
import re
import subprocess
import sys
from typing import NamedTuple

_BLOCK = re.compile(
    r"^```console\n(?P<shown>.*?)^```|^<!-- setup\n(?P<unseen>.*?)^-->", re.M | re.S
)
# A command goes on after a backslash, and through a here-document that ends with EOF.
_COMMAND = re.compile(r"^\$ (.*<<'EOF'.*\n(?s:.*?)^EOF$|(?:.*\\\n)*.*)\n", re.M)
_DURATION = re.compile(r"\b\d[\d.,]* ?m?s\b")


class Step(NamedTuple):
    command: str
    output: str
    """Empty when the page shows none. The command must then succeed."""


def steps_of(page):
    for block in _BLOCK.finditer(page):
        if block["unseen"]:
            yield Step(block["unseen"], "")
        else:
            before, *pieces = _COMMAND.split(block["shown"])
            assert not before, f"a console block starts with a command, not with {before!r}"
            yield from map(Step, pieces[::2], map(str.strip, pieces[1::2]))


def replay(step, folder):
    author = {"NAME": "test", "EMAIL": "test@example.invalid"}
    environment = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in author.items()}
    scripts = os.path.join(sys.prefix, "bin")
    environment |= {"PATH": scripts + os.pathsep + os.environ["PATH"], "VIRTUAL_ENV": sys.prefix}
    done = subprocess.run(
        ["bash", "-e", "-c", step.command],
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    printed = done.stdout.replace(str(folder), "/home/you/shop")
    report = f"$ {step.command}\n{printed}"
    if step.output:
        assert shows(step.output, printed), f"{report}\nThe page shows:\n{step.output}"
    else:
        assert done.returncode == 0, report


def shows(shown, printed):
    def plain(text):
        return " ".join(_DURATION.sub("TIME", text).split())

    pattern = ".*".join(re.escape(piece.strip()) for piece in plain(shown).split("..."))
    return re.fullmatch(pattern, plain(printed)) is not None
