"""The test runners, one folder a runner."""

TOOLS: dict[str, str] = {
    "test": "workbench.runners.tools.test:TEST",
    "evidence": "workbench.runners.tools.evidence:EVIDENCE",
}
