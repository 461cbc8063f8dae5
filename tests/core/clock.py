from types import SimpleNamespace

from workbench.core import process


def time_out_once(monkeypatch, is_ready):
    """Stop the subprocess runner's clock until `is_ready()`, then move it past any timeout."""
    clock = SimpleNamespace(monotonic=lambda: 1e9 if is_ready() else 0)
    monkeypatch.setattr(process, "time", clock)
