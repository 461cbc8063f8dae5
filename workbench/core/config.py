"""The one schema of the user's config.toml and the project's .workbench.toml."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Section(msgspec.Struct, frozen=True):
    pass


class RipgrepConfig(Section, frozen=True):
    enabled: bool = True
    max_results: Annotated[int, Meta(ge=1, le=10_000)] = 1000
    max_result_length: Annotated[int, Meta(ge=1)] = 30_000
    timeout_seconds: Seconds = 30


class AstGrepConfig(Section, frozen=True):
    timeout_seconds: Seconds = 30


class HooksConfig(Section, frozen=True):
    on_edit_timeout_seconds: Seconds = 5
    on_stop_timeout_seconds: Seconds = 60
    retry_budget: Annotated[int, Meta(ge=0, le=100)] = 3
    reported_edits_only: bool = False
    audit: Literal["off", "notify", "block"] = "notify"


class CargoConfig(Section, frozen=True):
    completion_gate: bool = False
    acknowledged_gaps: tuple[str, ...] = ()
    timeout_seconds: Seconds | None = None
    """Replaces each cargo tool's own default."""


class SuiteConfig(Section, frozen=True, forbid_unknown_fields=True):
    """Takes the place of the projects that would be found in its folder."""

    path: str = "."
    runner: Literal[
        "pytest", "unittest", "django", "vitest", "jest", "mocha", "node", "go", "junit"
    ] = "junit"
    command: str = ""
    report: str = ""
    env: dict[str, str] = {}
    name: str = ""


class TestsConfig(Section, frozen=True):
    completion_gate: bool = False
    acknowledged_gaps: tuple[str, ...] = ()
    timeout_seconds: Seconds = 900
    suites: tuple[SuiteConfig, ...] = ()


class JournalConfig(Section, frozen=True):
    keep_prompts: bool = True


class UiConfig(Section, frozen=True):
    theme: str | None = None
    keys: dict[str, str] = {}


class Config(Section, frozen=True):
    roots: tuple[str, ...] = ()
    ripgrep: RipgrepConfig = field(default_factory=RipgrepConfig)
    ast_grep: AstGrepConfig = field(default_factory=AstGrepConfig)
    hooks: HooksConfig = field(default_factory=HooksConfig)
    cargo: CargoConfig = field(default_factory=CargoConfig)
    tests: TestsConfig = field(default_factory=TestsConfig)
    journal: JournalConfig = field(default_factory=JournalConfig)
    ui: UiConfig = field(default_factory=UiConfig)
