"""`make screenshot`: the README's picture, of the real app on the turns of two scripted agents."""

import os
import re
import tempfile
from pathlib import Path

from tests.installing import CHECKOUT
from tests.screens import samples
from tests.screens.driving import drive
from tests.support import Project


async def take(user):
    await user.sees("indexed")
    await user.sees("unseen:")
    svg = user.app.export_screenshot(simplify=True)
    # The picture should load no font from the network.
    (CHECKOUT / "docs/screenshot.svg").write_text(re.sub(r"(?s)\s*@font-face {.*?}", "", svg))


with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch).resolve()
    os.environ.pop("NO_COLOR", None)
    os.environ.update(HOME=str(home), WORKBENCH_HOME=str(home / "state"))
    project = Project(home / "shop")
    samples.write_shop(project)
    samples.work_side_by_side(project)
    drive(project.root, take, size=(124, 39))
