"""The arguments and the result of `ast_grep`."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from workbench.core.paging import DEFAULT_RESULTS, MAX_RESULTS
from workbench.core.response import Record
from workbench.core.tool import Params
from workbench.search.answers import MAX_PATTERN_LENGTH, BoundedOffset, ContextLines, SearchAnswer

Strictness = Literal["cst", "smart", "ast", "relaxed", "signature", "template"]


class StructuralParams(Params, kw_only=True):
    command: Literal["run", "scan"] = "run"
    pattern: str | None = None
    kind: Annotated[str | None, Meta(description="Node kind, instead of pattern.")] = None
    language: str | None = None
    paths: list[str] = []
    globs: list[str] = []
    config: Annotated[str | None, Meta(description="sgconfig.yml")] = None
    rule: Annotated[str | None, Meta(description="scan: rule file.")] = None
    inline_rules: Annotated[str | None, Meta(description="scan: rule YAML.")] = None
    selector: str | None = None
    strictness: Strictness | None = None
    context: ContextLines | None = None
    before: ContextLines | None = None
    after: ContextLines | None = None
    json: Literal["compact", "stream"] | None = None
    include_raw: bool = False
    max_results: Annotated[int, Meta(ge=1, le=MAX_RESULTS)] = DEFAULT_RESULTS
    offset: BoundedOffset = 0
    timeout_ms: Annotated[int, Meta(ge=1, le=86_400_000)] | None = None

    def problem(self) -> str | None:
        """Why these arguments do not go together, with the remedy."""
        other = "scan" if self.command == "run" else "run"
        if stray := [name for field, name in _ONLY_FOR[other].items() if getattr(self, field)]:
            return f'`{stray[0]}` belongs to the command "{other}". Set `command`, or drop it.'
        if self.command == "run" and bool(self.pattern) == bool(self.kind):
            return "Give either `pattern`, such as `print($$$ARGS)`, or `kind`, such as `call`."
        if self.kind and (self.selector or self.strictness):
            return "`selector` and `strictness` apply to a `pattern`. Drop them, or `kind`."
        if self.context and (self.before or self.after):
            return "Give either `context` or `before` and `after`."
        if self.rule and self.inline_rules:
            return "Give either `rule` or `inlineRules`."
        if len(self.pattern or "") > MAX_PATTERN_LENGTH:
            return f"The pattern is over {MAX_PATTERN_LENGTH:,} characters. Shorten it."
        return None


_RUN_FIELDS = ("pattern", "kind", "language", "selector", "strictness")
_ONLY_FOR = {
    "run": {field: field for field in _RUN_FIELDS},
    "scan": {"rule": "rule", "inline_rules": "inlineRules"},
}


class Range(Record):
    """The end is the position just past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


class StructuralMatch(Record, omit_defaults=True):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    language: str
    captures: dict[str, str]
    """By name, without the `$`. A `$$$` capture is the source from its first node to its last."""
    capture_ranges: dict[str, Range]
    """Has no entry for a capture that is empty or that a rule's `transform` made."""
    text_cut: bool = False
    before: list[str] = []
    after: list[str] = []
    rule_id: str | None = None
    severity: str | None = None
    message: str | None = None
    note: str | None = None
    replacement: str | None = None
    """What the rule's `fix` would write. It is never applied."""


class Reading(Record, omit_defaults=True):
    """How ast-grep parsed a pattern in one language."""

    language: str
    tree: str
    problem: str | None = None


class StructuralMatches(SearchAnswer, kw_only=True):
    matches: list[StructuralMatch]
    parsed_as: list[Reading] = []
    """Filled when nothing matched or the pattern has a problem; the commonest language first."""
    raw: str | UnsetType = UNSET
