"""`impact`, which joins what the index infers with what the test runners know."""

from collections.abc import Sequence

from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.tool import Context, Tool
from workbench.index.graph.subject import id_of
from workbench.index.tools import impact_text
from workbench.index.tools.impact import Impact, ImpactParams, RunnerKnowledge, find_impact
from workbench.languages.catalog import Located
from workbench.runners.queries import RecordedTests


def _find(context: Context, params: ImpactParams) -> Response[Impact]:
    recorded = RecordedTests(context)

    def places_of_tests(functions: Sequence[Located]) -> list[tuple[str, int]]:
        try:
            tests = recorded.running(map(id_of, functions))
        except ToolError:
            return []  # a journal or a config that cannot be read must not cost the whole answer
        return [(test.path, test.line) for test in tests if test.path and test.line]

    def commands(test_files: Sequence[str]) -> list[str]:
        try:
            return recorded.commands(test_files)
        except ToolError:
            return []

    return find_impact(context, params, RunnerKnowledge(places_of_tests, commands))


IMPACT = Tool(
    name="impact",
    description="What the uncommitted changes (or `name`) reach: their users, the test files and "
    "the command that runs them. Prefer it to grep for choosing what to check.",
    params=ImpactParams,
    result=Impact,
    run=_find,
    render=impact_text.render,
    condense=impact_text.condense,
)
