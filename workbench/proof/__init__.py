"""Green means that the tests ran on these bytes: the census, the evidence and the gate.

Follow an edit to `cart.py`. `gate.py` asks each `Project` that depends on that file for its
evidence. `history.py` holds the project's records against the files, and `verdict.py` finds them
stale. `selecting.py` chooses the tests that the edit can affect, and `watching.py` starts the
project's command with a watcher in each runner. `settling.py` judges what they report, and
`recording.py` binds it to the files. Then the gate asks again.

Nothing here names a runner. Each one is a `Harness`, in its own package in `runners/`.
"""
