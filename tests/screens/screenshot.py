"""`make screenshot`: the README's picture, of the real app with three scripted agents."""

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
    await user.press("f4")
    await user.sees("never ran")
    await user.press("right_square_bracket", "c")
    await user.paste("Refuse a share above 1, and test that.")
    await user.press("enter")
    svg = user.app.export_screenshot(simplify=True)
    # The picture should load no font from the network.
    (CHECKOUT / "docs/screenshot.svg").write_text(re.sub(r"(?s)\s*@font-face {.*?}", "", svg))


with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch).resolve()
    os.environ.pop("NO_COLOR", None)
    os.environ.update(HOME=str(home), WORKBENCH_HOME=str(home / "state"))
    project = Project(home / "shop")
    samples.write_shop(project)
    samples.work(project, "codex", "Round the totals", {}, "Should I round up, or to even?")
    samples.work(project, "pi", "Document the cart", {}, None)
    samples.work_with_evidence(project)
    drive(project.root, take, size=(132, 36))
