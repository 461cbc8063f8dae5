import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

from workbench.checking.hooks.placeholders import fill

SHELLS = [shell for shell in ("sh", "bash") if shutil.which(shell)]
PIECES = [
    *"'\"`$\\ \t\n*?[]{}()<>|&;#~!=-aé模\udcff",
    *("$(touch ran)", "`touch ran`", "; touch ran", "{files}", "{file}", "$HOME", "${x}", "\\n"),
]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(lambda p: "/p/" + "".join(p))
PRINT = "printf '%s\\0'"


def arguments(shell, script, environment, cwd):
    done = subprocess.run(
        [shell, "-c", script], env=os.environ | environment, cwd=cwd, capture_output=True
    )
    assert done.stderr == b""
    assert not (cwd / "ran").exists()
    return [os.fsdecode(word) for word in done.stdout.split(b"\0")[:-1]]


@pytest.mark.parametrize(
    "template",
    [
        PRINT + " {files}",
        PRINT + ' "{files}"',
        PRINT + " '{files}'",
        ": \"it's\" \\' # don't\n" + PRINT + " {files}",
        "for file in {files}; do " + PRINT + ' "${file}"; done',
        "(" + PRINT + " {files}) | cat",
        "sh -c 'printf \"%s\\0\" {files}'",
        'sh -c \'printf "%s\\0" "{files}"\'',
        "sh -ec \"printf '%s\\0' '{files}'\"",
        "eval \"printf '%s\\0' {files}\"",
        "eval \"printf '%s\\0'\" {files}",
        "if true; then eval \"printf '%s\\0'\" '{files}'; fi",
        "sh -c 'printf \"%s\\0\" '{files}",
        "sh -c -- 'printf \"%s\\0\" {files}'",
        "tool() { shift; " + PRINT + ' "$@"; }; tool eval "{files}"',
        "tool() { shift 2; " + PRINT + ' "$@"; }; tool lint.sh -c "{files}"',
    ],
)
@settings(max_examples=20)
@given(names=st.lists(NAMES, min_size=1, max_size=3))
def test_each_name_arrives_as_one_argument(tmp_path, template, names):
    command = fill(template, {"files": names}, "/")
    for shell in SHELLS:
        assert arguments(shell, command.script, command.environment, tmp_path) == names
    assert arguments("sh", command.shown, {}, tmp_path) == names


@pytest.mark.parametrize(
    "word",
    [
        "\\<{file}\\>",
        '"<{file}>"',
        "'<{file}>'",
        '"$(printf "<%s>" {file})"',
        "\"$(printf '<%s>' '{file}')\"",
        '"`printf "<%s>" {file}`"',
    ],
)
@settings(max_examples=20)
@given(name=NAMES)
def test_a_name_inside_a_longer_word_stays_whole(tmp_path, word, name):
    command = fill(f"{PRINT} {word}", {"file": [name]}, "/")
    for shell in SHELLS:
        assert arguments(shell, command.script, command.environment, tmp_path) == [f"<{name}>"]


@pytest.mark.parametrize(
    "template",
    [
        f"'{sys.executable}' -S -c \"print('{{file}}', end=chr(0))\"",
        f"'{sys.executable}' -Sc 'print(\"{{file}}\", end=chr(0))'",
        pytest.param(
            "node -e 'process.stdout.write(`{file}\\0`)'", marks=pytest.mark.needs("node")
        ),
        pytest.param("perl -e 'print \"{file}\", chr(0)'", marks=pytest.mark.needs("perl")),
        pytest.param("perl -e \"print '{file}', chr(0)\"", marks=pytest.mark.needs("perl")),
    ],
)
def test_a_name_inside_an_interpreters_string_stays_text(tmp_path, template):
    name = "/p/" + "".join(PIECES).replace("\udcff", "") + "@{[1]}#{1}\r"
    command = fill(template, {"file": [name]}, "/")
    assert arguments("sh", command.script, command.environment, tmp_path) == [name]


@given(
    name=NAMES,
    template=st.lists(st.sampled_from([*"'\"`() \n#\\", "$(", "{file}", "<<E\n"]), max_size=8),
)
def test_no_template_however_odd_runs_a_name(tmp_path, name, template):
    command = fill(": " + "".join(template), {"file": [name + "$(touch ran)';touch ran;'"]}, "/")
    environment = os.environ | command.environment
    subprocess.run(["sh", "-c", command.script], env=environment, cwd=tmp_path, capture_output=True)
    assert not (tmp_path / "ran").exists()


def test_plain_names_read_as_written():
    command = fill('ruff "{file}" {files}', {"file": ["/a.py"], "files": ["/a.py", "/b.py"]}, "/")
    assert command.shown == command.script == 'ruff "/a.py" /a.py /b.py'
