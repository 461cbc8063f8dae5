"""`rust_test`: run the tests, and report what ran and what did not."""

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.runners.cargo.harness import workspace_to_run
from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.testing import TestParams, prepare, run_test_commands
from workbench.runners.cargo.tools.shared import cargo_tool, render_members


def _test(context: Context, params: TestParams) -> Response[TestReport]:
    with workspace_to_run(context, params.path, params.execute) as history:
        job, commands = prepare(history, params)
        if not params.execute:
            return preview(job, [command.argv for command in commands], TestReport)
        run_test_commands(job, commands)
        return conclude(job, "rust_test", TestReport)


TEST = cargo_tool(
    "rust_test",
    "Prefer `test`. Use this only to pass cargo's own options, such as features.",
    TestParams,
    TestReport,
    _test,
    render_members,
    builds=True,
)
