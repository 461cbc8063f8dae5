"""The manual's examples run, its links lead somewhere, and its reference is current."""

import json
import re
import shlex
import tomllib

import msgspec
import pytest

from tests.docs import tool_reference
from tests.installing import CHECKOUT
from tests.screens.samples import write_crates, write_shop
from workbench.core.config import Config
from workbench.core.config_files import load_config

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in fence.findall(page.read_text())]
    assert found
    return [pytest.param(block, id=page.stem) for page, block in found]


@pytest.mark.needs("git", "rg", "cargo")
@pytest.mark.parametrize("block", blocks("console"))
def test_commands_succeed(project, block):
    (write_crates if "workbench rust" in block else write_shop)(project)
    commands = re.findall(r"^\$ workbench (.*)", block, re.MULTILINE)
    assert commands
    for command in commands:
        done = project.cli(*shlex.split(command, comments=True))
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.needs("git")
@pytest.mark.parametrize("block", blocks("jsonl"))
def test_requests_are_answered(project, block):
    write_shop(project)
    answers = map(json.loads, project.cli("agent", "--trust", stdin=block).stdout.splitlines())
    verdicts = [answer["ok"] for answer in answers if "event" not in answer]
    assert verdicts == [True] * block.count("\n")


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_are_known(home, block):
    (home / "state").mkdir()
    (home / "state/config.toml").write_text(block)
    assert load_config(None)[1] == []


def test_the_configuration_page_gives_every_key_and_its_default():
    page = (CHECKOUT / "docs/configuration.md").read_text()
    block = page.partition("```toml")[2].partition("```")[0]
    assert msgspec.convert(tomllib.loads(block), Config) == Config()
    written = tomllib.loads(block.replace("\n# ", "\n"))
    for name, section in msgspec.to_builtins(Config()).items():
        assert set(written[name]) == set(section)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / (name or page.name)).read_text().lower()
        titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert heading in ["", *(re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles)]


def test_the_tool_reference_is_current():
    assert tool_reference.PAGE.read_text() == tool_reference.render(), "run `make docs`"
