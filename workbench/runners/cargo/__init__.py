"""Cargo validation: green means that the tests ran on these bytes."""

TOOLS: dict[str, str] = {
    "rust_environment": "workbench.cargo.tools.environment:ENVIRONMENT",
    "rust_project_inspect": "workbench.cargo.tools.inspect:INSPECT",
    "rust_test": "workbench.cargo.tools.test:TEST",
    "rust_test_select": "workbench.cargo.tools.select:SELECT",
    "rust_check": "workbench.cargo.tools.compile:CHECK",
    "rust_failure_diagnose": "workbench.cargo.tools.diagnose:DIAGNOSE",
    "rust_tdd_checkpoint": "workbench.cargo.tools.tdd:TDD",
    "rust_build": "workbench.cargo.tools.compile:BUILD",
    "rust_validation_bundle": "workbench.cargo.tools.bundle:BUNDLE",
    "rust_completion_evidence": "workbench.cargo.tools.evidence:EVIDENCE",
}
