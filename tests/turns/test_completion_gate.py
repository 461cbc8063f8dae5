import pytest

from tests.support import codes
from tests.turns.support import use_hooks, use_settings

pytestmark = pytest.mark.needs("cargo", "rustfmt")

UNFORMATTED = "pub fn two()->u8{2}\n#[test]\nfn is_two(){assert_eq!(two(),2);}\n"


@pytest.fixture(autouse=True)
def crate(project):
    use_settings("[cargo]\ncompletion_gate = true\n")
    use_hooks(project, {"onStop": {"*.rs": "cargo fmt"}})
    project.write("Cargo.toml", '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("Cargo.lock", 'version = 3\n\n[[package]]\nname = "demo"\nversion = "0.1.0"\n')
    project.write("src/lib.rs", "")
    project.write(".gitignore", "target/\n")
    project.commit()


def test_a_turn_without_rust_files_is_not_held(turns):
    turns.edit("notes.md")
    assert turns.end().ok


def test_rust_changes_need_evidence_at_every_stop(turns, workbench):
    turns.edit("src/lib.rs", UNFORMATTED)
    for _ in range(2):
        response = turns.end()
        assert codes(response) == ["NO_EVIDENCE"]
        assert "NO_EVIDENCE" in response.data.follow_up
    assert turns.log()[0].status == "failed"
    assert workbench.call("rust_validation_bundle", {"execute": True}).ok
    assert turns.end().ok


def test_evidence_that_the_formatter_voided_is_renewed(turns, workbench, project):
    turns.edit("src/lib.rs", UNFORMATTED)
    workbench.call("rust_validation_bundle", {"execute": True})
    response = turns.end()
    assert (project.root / "src/lib.rs").read_text() != UNFORMATTED
    assert (response.diagnostics, response.data.follow_up) == ([], None)
