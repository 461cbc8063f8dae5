"""The manual's examples run, its links lead somewhere, and its reference is current."""

import json
import re
import tomllib

import click
import msgspec
import pytest

from tests.docs import code_reference, tool_reference, transcripts
from tests.installing import CHECKOUT
from tests.screens.samples import write_crates, write_shop
from workbench.core.config import Config
from workbench.core.config_files import load_config
from workbench.frontends.cli.main import group

PAGES = [
    CHECKOUT / "README.md",
    CHECKOUT / "CONTRIBUTING.md",
    *sorted((CHECKOUT / "docs").glob("*.md")),
]


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in fence.findall(page.read_text())]
    assert found
    return [pytest.param(block, id=page.stem) for page, block in found]


@pytest.mark.needs("git", "rg", "cargo", "bash", "jq")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.stem
)
def test_commands_print_what_the_page_shows(project, page):
    text = page.read_text()
    if "<!-- an empty project -->" not in text:
        (write_crates if "$ workbench rust" in text else write_shop)(project)
    for step in transcripts.steps_of(text):
        transcripts.replay(step, project.root)


def test_output_that_differs_is_noticed():
    assert transcripts.shows("2 passed in 1 s\n...", "2 passed in 0.31 s\nmore")
    assert not transcripts.shows("2 passed in 1 s", "3 passed in 1 s")
    assert not transcripts.shows("2 passed", "2 passed\nmore")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_that_is_named_exists_with_its_flags(page):
    text = page.read_text()
    scripts = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    named = re.findall(
        r"(?:`|\$ )workbench ([a-z][^`#|&\n]*)", text + f"\n{scripts}".replace("\n", "\n$ ")
    )
    for words in map(str.split, named):
        command, context = group, click.Context(group)
        while words and isinstance(command, click.Group) and words[0].isalpha():
            command = command.get_command(context, words.pop(0))
            assert command, f"no such command before {words}"
        known = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        flags = {word for word in words if re.fullmatch(r"--[a-z-]+", word)} - {"--help"}
        assert flags <= known or command.name == "hook"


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


def test_the_language_guide_lists_every_capture():
    queries = (CHECKOUT / "workbench/languages").glob("*/*.scm")
    roles = {role for query in queries for role in re.findall(r"@([a-z]+)", query.read_text())}
    section = (CHECKOUT / "docs/languages.md").read_text().partition("## Captures")[2]
    listed = re.findall(r"`@([a-z]+)", section)
    assert roles == set(listed)


def test_every_code_in_the_source_has_a_meaning_and_no_other():
    explained = [code for codes in code_reference.meanings().values() for code in codes]
    assert sorted(explained) == sorted(code_reference.codes_in_source()), "mend codes.toml"
    assert code_reference.PAGE.read_text() == code_reference.render(), "run `make docs`"
