"""A change in, a report out.

An agent edits `cart.py` and stops. Its prompt is a `Source`, as are the working tree and a branch.
`check.py` has the source run the user's hooks on `cart.py`, and then asks it for the `Change`: each
file before and after. `testing.py` finds the projects that depend on those files, and runs what
their evidence lacks. `auditing.py` reads what the change did to the tests and the checks. The three
answers make one `CheckReport` with one verdict. A stop, `workbench check` and the UI only word it.
"""

TOOLS = {
    "check": "workbench.checking.check_tool:CHECK",
    "audit": "workbench.checking.audit_tool:AUDIT",
}
