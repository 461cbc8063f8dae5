"""Each pane empty, filled and failing. `pytest --snapshot-update` accepts new pictures."""

import pytest

from tests.screens import samples
from tests.screens.driving import LARGE, SMALL, User, app_on, hold_still
from tests.support import Project

pytestmark = pytest.mark.needs("git")
needs_cargo = pytest.mark.needs("cargo")


@pytest.fixture
def project(home):
    return Project(home / "shop")


@pytest.fixture
def looks_as_before(project, snap_compare, monkeypatch):
    hold_still(monkeypatch)

    def compare(size, *keys, typed="", then=()):
        async def before(pilot):
            user = User(pilot)
            await user.sees("indexed")
            await user.press(*keys)
            if typed:
                await user.paste(typed)
            await user.press(*then)

        with app_on(project.root) as app:
            return snap_compare(app, terminal_size=size, run_before=before)

    return compare


@pytest.fixture
def _shop(project):
    samples.write_shop(project)


@pytest.mark.usefixtures("_shop")
class TestPython:
    @pytest.mark.parametrize("pane", ["f2", "f4", "f5"])
    def test_empty(self, looks_as_before, pane):
        assert looks_as_before(SMALL, pane)

    def test_search_filled(self, looks_as_before):
        assert looks_as_before(LARGE, typed="print($A, $B)")

    def test_search_failing(self, looks_as_before):
        assert looks_as_before(SMALL, "ctrl+f", typed="cobol", then=["escape", "slash", "x"])

    def test_symbols_empty(self, looks_as_before):
        assert looks_as_before(SMALL, "f3")

    @pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])
    def test_symbols_filled(self, looks_as_before, size):
        assert looks_as_before(size, "f3", typed="price", then=["enter", "j", "l"])

    def test_symbols_failing(self, looks_as_before):
        assert looks_as_before(SMALL, "f3", typed="prize_of")

    def test_help_in_the_light_theme(self, looks_as_before):
        assert looks_as_before(SMALL, "f9", "f1")


@needs_cargo
def test_cargo_filled(project, looks_as_before):
    samples.write_crates(project)
    project.write("report/src/lib.rs", samples.REPORT + samples.BEHIND_A_FEATURE)
    project.commit()
    assert looks_as_before(LARGE, "f5", "v")


@needs_cargo
def test_cargo_failing(project, looks_as_before):
    samples.write_crates(project)
    project.write("maths/src/lib.rs", samples.MATHS.replace("* 2", "* 3"))
    assert looks_as_before(SMALL, "f5", "v")
