"""What a change did to the tests and the checks, told by syntax. Nothing is run."""

TOOLS = {"audit": "workbench.audit.tool:AUDIT"}
