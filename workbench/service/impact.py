"""`impact`, which joins what the index infers with what the test runners know."""

from workbench.core.response import Response
from workbench.core.tool import Context, Tool
from workbench.index.tools import impact_text
from workbench.index.tools.impact import Impact, ImpactParams, RunnerKnowledge, find_impact


def _find(context: Context, params: ImpactParams) -> Response[Impact]:
    return find_impact(context, params, RunnerKnowledge(lambda functions: (), lambda files: []))


IMPACT = Tool(
    name="impact",
    description="What the uncommitted changes (or `name`) reach: their users, the test files and "
    "the command that runs them. Prefer to grep for choosing what to check.",
    params=ImpactParams,
    result=Impact,
    run=_find,
    render=impact_text.render,
    condense=impact_text.condense,
    lane="index",
)
