"""Files whose change voids no evidence, unless a run is known to read them."""

import re

PROSE_SUFFIXES = ("md", "markdown", "mdx", "rst", "adoc")
TEST_DATA_FOLDERS = frozenset(
    {"fixtures", "fixture", "__fixtures__", "test-fixtures", "test_fixtures", "snapshots"}
    | {"testdata", "test-data", "test_data"}
)

_PROSE = re.compile(rf"(?is).*\.({'|'.join(PROSE_SUFFIXES)})")
_NOTICE = re.compile(
    r"(?i)(licen[cs]e|unlicense|copying|notice|authors|readme|changelog)([-_][\w-]+)?(\.txt)?"
)
_TOOLING = re.compile(
    r"(?s)(^|/)(\.(github|gitlab|circleci|idea|vscode|claude|codex|gemini|pi|cursor|opencode)/|"
    r"(\.(gitignore|gitattributes|ignore|editorconfig|DS_Store|mailmap|workbench\.toml|mcp\.json)"
    r"|opencode\.jsonc?|\.gitlab-ci\.yml|\.coverage(\.[^/]*)?|\.[^/]*\.sw[a-p]|[^/]*~)$)"
)
_DATA_FOLDERS = TEST_DATA_FOLDERS | {"test", "tests", "__tests__", "examples", "benches"}


def is_inert(path: str) -> bool:
    """Prose and editors' or CI's settings, unless they lie where tests keep their data."""
    *folders, name = path.split("/")
    if _TOOLING.search(path):
        return True
    # Below the top, a name in small letters may be a program or data, as `bin/changelog` is.
    is_notice = _NOTICE.fullmatch(name) and (name[0].isupper() or not folders)
    if not (is_notice or _PROSE.fullmatch(name)):
        return False
    return _DATA_FOLDERS.isdisjoint(folders) or (
        name.lower().startswith("readme") and folders[-1] in _DATA_FOLDERS
    )
