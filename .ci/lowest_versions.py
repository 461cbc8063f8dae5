"""Prints pip constraints that hold each dependency at the lowest version that we declare."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    if floor := re.match(r"([\w-]+)>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
