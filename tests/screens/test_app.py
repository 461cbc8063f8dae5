import os
import shutil

import pytest
from textual import events

from tests.screens.driving import SMALL, drive
from tests.screens.samples import write_shop
from tests.support import Project

pytestmark = pytest.mark.needs("git")


@pytest.fixture(autouse=True)
def _shop(project):
    write_shop(project)


def test_the_status_line_shows_the_root_and_the_index(project):
    async def flow(user):
        await user.sees("project  5 files indexed")
        project.write("binary.py", b"\0")
        await user.sees("6 files, 1 skipped")

    drive(project.root, flow)


def test_keys_that_arrive_together_keep_their_order(project):
    async def flow(user):
        search = user.pane
        for key in ["a", "ctrl+u", "b", "c", "backspace", "d", "f3", *"price"]:
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.sees("def price_of")
        assert (search.field.value, user.app.focused.value) == ("bd", "price")

    drive(project.root, flow)


def test_a_key_can_be_remapped_and_help_knows_it(project, home):
    Project(home).write("state/config.toml", '[ui.keys]\nshow_turns = "f8"\nshow_trns = "f7"\n')

    async def flow(user):
        await user.sees("'show_turns'?")
        await user.press("f4")
        assert "Results" in user.screen()
        await user.press("f8", "question_mark")
        line = next(line for line in user.screen("#page").split("\n") if "Go to Turns" in line)
        assert "f8" in line
        assert "Run the checks" in user.screen("#page")

    drive(project.root, flow)


def test_the_palette_runs_a_panes_commands(project):
    async def flow(user):
        await user.press("f3", "ctrl+p")
        await user.type("impact")
        await user.sees("Show the impact")
        await user.press("enter")
        await user.sees("No symbol differs from HEAD")

    drive(project.root, flow)


def test_the_theme_is_remembered_until_the_config_names_another(project, home):
    def expect(theme, *keys):
        async def flow(user):
            assert user.app.theme == theme
            await user.press(*keys)

        drive(project.root, flow, SMALL)

    expect("dark", "f9")
    expect("light", "f9")
    expect("terminal")
    Project(home).write("state/config.toml", '[ui]\ntheme = "nord"\n')
    expect("nord")


def test_the_editor_opens_at_the_line_and_a_location_is_copied(project, home, monkeypatch):
    editor = Project(home).write("my editor", f'#!/bin/sh\nprintf "%s\\n" "$@" > {home}/opened\n')
    editor.chmod(0o755)
    path = project.write("$(odd) name.py", "\ndef odd(): ...\n")

    async def flow(user):
        await user.type("def odd(): $$$\n")
        monkeypatch.setenv("EDITOR", f"'{editor}' --wait")
        await user.press("e", "y")
        assert (home / "opened").read_text().split("\n") == ["--wait", "+2", str(path), ""]
        assert user.app.clipboard == "$(odd) name.py:2:1"
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("e")
        await user.sees("The editor did not start")

    drive(project.root, flow)


@pytest.mark.parametrize("fault", ["config", "root"])
def test_a_service_error_is_a_message_in_every_pane(project, fault):
    async def flow(user):
        if fault == "config":
            project.write(".workbench.toml", "[/tmp]")
        else:
            shutil.rmtree(project.root)
        await user.type("f()")
        assert "Cannot search" in user.screen()
        await user.press("f3", "escape", "i", "f4", "c", "t", "escape", "f5", "v", "e")
        await user.sees("no index")

    drive(project.root, flow)


def test_no_key_crashes_a_pane_even_in_a_tiny_terminal(project, monkeypatch):
    monkeypatch.setenv("EDITOR", os.devnull)
    keys = ["escape", *"jklhgGeyicbfrnxw", "space", "enter", "pagedown", "tab"]

    async def flow(user):
        for pane in ("f2", "f3", "f4", "f5"):
            await user.pilot.press(pane, *keys, "f1", "f2", "escape")
            await user.settle()
        assert user.app.is_running

    drive(project.root, flow, (20, 6))
