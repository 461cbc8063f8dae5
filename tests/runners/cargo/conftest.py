import os

import pytest


@pytest.fixture(autouse=True)
def plain_cargo(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CARGO_TARGET", "CARGO_BUILD")) or name in (
            "RUSTUP_TOOLCHAIN",
            "RUSTFLAGS",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("RUSTUP_AUTO_INSTALL", "0")
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    monkeypatch.setenv("RUST_BACKTRACE", "0")
