import random

import pytest

from workbench.files.patches import patch_between


def test_two_edits_far_apart_in_a_long_file_are_two_lines():
    lines = [f"line {number}\n" for number in range(20_000)]
    edited = ["first\n", *lines[1:-1], "last\n"]
    patch = patch_between("".join(lines).encode(), "".join(edited).encode())
    assert (patch.added, patch.removed) == (2, 2)


@pytest.mark.needs("git")
@pytest.mark.parametrize("seed", range(8))
def test_git_applies_the_patch_and_gets_the_new_text(project, seed):
    chance = random.Random(seed)
    old = [f"{chance.randrange(10 ** (1 + seed % 4))}\n" for _ in range(2000)]
    new = list(old)
    for _ in range(40):
        at, source = chance.randrange(len(new)), chance.randrange(len(old))
        new[at : at + chance.randrange(30)] = old[source : source + chance.randrange(30)]
    path = project.write("a.txt", "".join(old))
    patch = patch_between(path.read_bytes(), "".join(new).encode())
    project.write("patch", f"--- a/a.txt\n+++ b/a.txt\n{patch.text}\n")
    project.git("apply", "patch")
    assert path.read_text() == "".join(new)
