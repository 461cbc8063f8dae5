"""The programs that the tools wrap, run as a person would, to compare answers with."""

import json
import subprocess

from workbench.search.structural.program import find_binary


def ast_grep(cwd, *arguments):
    command = [find_binary(), *arguments, "--json=stream"]
    output = subprocess.run(command, cwd=cwd, capture_output=True, stdin=subprocess.DEVNULL).stdout
    return sorted(
        (
            str((cwd / match["file"]).resolve()),
            match["range"]["start"]["line"] + 1,
            match["range"]["start"]["column"] + 1,
            match["text"],
            match.get("ruleId", ""),
        )
        for match in map(json.loads, output.splitlines())
    )


def same_shape(response):
    matches = response.data.matches if response.data else []
    return sorted((m.path, m.line, m.column, m.text, m.rule_id or "") for m in matches)
