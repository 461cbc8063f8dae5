"""Green means that the tests ran on these bytes: the census, the evidence and the gate.

Nothing here names a runner. Each one is a package in `runners/`.
"""
