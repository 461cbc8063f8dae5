"""`make screenshot`: the README's picture, of the real app on a copy of its own source."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from tests.installing import CHECKOUT
from tests.screens.driving import drive


async def take(user):
    await user.sees("indexed")
    await user.press("f3")
    await user.type("load_config")
    await user.press("enter", "l", "j")
    svg = user.app.export_screenshot(simplify=True)
    # The picture should load no font from the network.
    (CHECKOUT / "docs/screenshot.svg").write_text(re.sub(r"(?s)\s*@font-face {.*?}", "", svg))


with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch).resolve()
    os.environ.pop("NO_COLOR", None)
    os.environ.update(HOME=str(home), WORKBENCH_HOME=str(home / "state"))
    shutil.copytree(CHECKOUT / "workbench", home / "workbench/workbench")
    drive(home / "workbench", take, size=(150, 36))
