"""`rust_test`: run the tests, and report what ran and what did not."""

from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.running.testing import TestParams, run_test_request
from workbench.runners.cargo.tools.shared import cargo_tool, render_members

TEST = cargo_tool(
    "rust_test",
    "Use instead of `cargo test`: reports failures and tests that never ran, and records evidence.",
    TestParams,
    TestReport,
    run_test_request,
    render_members,
    builds=True,
)
