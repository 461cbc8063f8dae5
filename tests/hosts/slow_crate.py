"""A crate whose test says when it has started, and then runs until it is ended."""

import subprocess

from tests.support import wait_until

MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
SLOW_TEST = """
#[test]
fn slow() {
    std::fs::write("pid.new", std::process::id().to_string()).unwrap();
    std::fs::rename("pid.new", "pid").unwrap();
    std::thread::sleep(std::time::Duration::from_secs(600));
}
"""


def slow_crate(project):
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", SLOW_TEST)
    subprocess.run(["cargo", "generate-lockfile", "--offline", "-q"], cwd=project.root, check=True)


def slow_test_pid(project):
    wait_until((project.root / "pid").exists, 180)
    return int((project.root / "pid").read_text())
