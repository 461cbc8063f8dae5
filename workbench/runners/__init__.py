"""The test runners, one folder a runner."""

TOOLS: dict[str, str] = {
    "test": "workbench.runners.tools.test:TEST",
    "evidence": "workbench.runners.tools.evidence:EVIDENCE",
}
RUST_TOOLS: dict[str, str] = {
    "rust_environment": "workbench.runners.cargo.tools.environment:ENVIRONMENT",
    "rust_project_inspect": "workbench.runners.cargo.tools.inspect:INSPECT",
    "rust_test": "workbench.runners.cargo.tools.building:TEST",
    "rust_test_select": "workbench.runners.cargo.tools.select:SELECT",
    "rust_check": "workbench.runners.cargo.tools.building:CHECK",
    "rust_failure_diagnose": "workbench.runners.cargo.tools.diagnose:DIAGNOSE",
    "rust_tdd_checkpoint": "workbench.runners.cargo.tools.tdd:TDD",
    "rust_build": "workbench.runners.cargo.tools.building:BUILD",
    "rust_validation_bundle": "workbench.runners.cargo.tools.building:BUNDLE",
    "rust_completion_evidence": "workbench.runners.cargo.tools.evidence:EVIDENCE",
}
