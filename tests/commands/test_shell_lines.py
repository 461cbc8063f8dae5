import subprocess
import sys

import pytest

from workbench.commands.calls import call_of, launched, may_write, only_reads
from workbench.commands.reading import simple_commands


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("A='x y' a \"b \\\"c\" d\\ é''f", [["A=x y", "a", 'b "c', "d éf"]]),
        ("a 2>&1 >f b # c; d", [["a", "b"]]),
        ("a \\\n b\r\nc", [["a", "b"], ["c"]]),
        ('a "$(b | c)" d', [["a", "$(b | c)", "d"], ["b"], ["c"]]),
        ("(cd a && b) || { c; }", [["cd", "a"], ["b"], ["c"]]),
        ("cat <<E\nit's; rm x\nE\nb", [["cat"], ["b"]]),
        ("if a; then", [["if", "a"], ["then"]]),
        # The grammar reads on over these line ends.
        ("a | b | c\nd x\ne && f >g", [["a"], ["b"], ["c"], ["d", "x"], ["e"], ["f"]]),
        ("ls\n\\rm x", [["ls"], ["rm", "x"]]),
    ],
)
def test_the_words_of_each_command(script, commands):
    assert [each.words for each in simple_commands(script)] == commands


def test_only_a_bare_ampersand_sends_to_the_background():
    script = "a '&' 2>&1 && (b &) ; c &>f"
    assert [each.then for each in simple_commands(script)] == ["&&", "&", ""]


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("CI=1 timeout 60 uv run --frozen python -m pytest -q", "pytest"),
        ("bash -lc 'cargo +nightly test'", "cargo test"),
        ("yarn test", "yarn test"),
        ("yarn jest", "jest"),
        ("python manage.py test", "manage.py test"),
    ],
)
def test_a_program_is_found_behind_its_launchers(script, name):
    [command] = launched(script)
    assert call_of(command.words).name == name


@pytest.mark.parametrize(
    "script",
    ["git -C a status && ls | wc -l 2>/dev/null", "sed -n 1,5p a # b", "[ -f a ] && cat $(ls)"],
)
def test_a_command_that_only_reads(script):
    assert only_reads("Bash", script)
    assert not may_write(script)


@pytest.mark.parametrize(
    "script",
    [
        *("ls >a", "{ ls; } >>a", "ls &>a", "> a", "cat <(make)", "cat ${a:-$(make)}", "ls 'a"),
        *("sed -i s/a/b/ c", "uniq a b", "git diff --output=a", "ls | cat | cat\nrm a\nls 2>&1"),
        *("ruff check --fix", "ruff format a", "prettier -w a", "yarn test", "A=cat rm a"),
        *("sh -c 'cat a; rm a'", "sh -c ls >a", "jest -u", "tool --check --write", "`make`"),
    ],
)
def test_a_command_that_may_write(script):
    assert may_write(script)
    assert not only_reads("Bash", script)


@pytest.mark.parametrize("script", ["npx eslint .", "black --check .", "./ls", "touch a"])
def test_a_check_changes_no_file_but_may_make_one(script):
    assert not may_write(script)
    assert not only_reads("Bash", script)


def test_reading_a_line_does_not_import_the_other_grammars():
    code = "from workbench.commands.calls import may_write; may_write('ls')"
    argv = [sys.executable, "-X", "importtime", "-c", code]
    imports = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    assert "tree_sitter" in imports
    assert "tree_sitter_yaml" not in imports
