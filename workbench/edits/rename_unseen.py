"""What may depend on a name unseen: merged types, names built at run time, and ignored code."""

import os
import re
from collections.abc import Iterator

from workbench.files.walk import ENVIRONMENT_MARK, VERSION_CONTROL_FOLDERS, Listing
from workbench.index.graph.subject import Subject
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.renaming import RenameRules
from workbench.languages.table import family_of

_CAMEL_HUMP = r"(?<=[a-z\d])(?=[A-Z])"
_HEAD_END = re.compile(rf"(?<=[^_]_)(?=[^_])|{_CAMEL_HUMP}")
_TAIL_START = re.compile(rf"(?<=[^_])(?=_[^_])|{_CAMEL_HUMP}")
_FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__", *VERSION_CONTROL_FOLDERS)
_MARKS_OF_FOREIGN_FOLDERS = (ENVIRONMENT_MARK, "CACHEDIR.TAG", "conda-meta", ".git")
_QUOTE = rb"[\"'`]"
_HOLE = rb"(?:%s|\$?\{[^{}\n]*\})"


def merged_types(view: View, subject: Subject, rules: RenameRules) -> Iterator[Located]:
    """Declarations in other files that may add to the same type."""
    if any(each.definition.kind in ("interface", "class") for each in subject.definitions):
        for other in view.definitions(subject.names[0]):
            module = view.catalog.module(other.path)
            is_kin = family_of(other.path) in subject.families and other not in subject.definitions
            if module and is_kin and rules.may_merge(module, other.definition):
                yield other


def ignored_files(listing: Listing) -> Iterator[str]:
    """What the ignore rules hide, nearest first, less installed packages, caches and checkouts."""
    known = {*listing.files, *listing.folders, *listing.set_apart}
    folders = list(listing.folders)
    for folder in folders:
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            continue
        if folder in known or entries.keys().isdisjoint(_MARKS_OF_FOREIGN_FOLDERS):
            for name, entry in sorted(entries.items()):
                if entry.path in known or name in _FOREIGN_FOLDERS or entry.is_symlink():
                    continue
                if entry.is_dir():
                    folders.append(entry.path)
                else:
                    yield entry.path


def built_names(view: View, subject: Subject) -> Iterator[tuple[str, int]]:
    """The path and offset of each string such as `"visit_" + kind` that may spell the name."""
    name = subject.names[0]
    for words, pattern in _templates(name):
        mentioning = {path for word in words for path in view.catalog.files_mentioning(word)}
        kin = sorted(path for path in mentioning if family_of(path) in subject.families)
        for path, text in view.with_texts(kin, str):
            for found in re.finditer(pattern, text):
                if name.encode().endswith(found["ending"] or b""):
                    yield path, found.start()


def _templates(name: str) -> Iterator[tuple[list[str], bytes]]:
    """Give each part of a name the words to look up, and a pattern for a string with it."""
    for head in (name[: end.start()] for end in _HEAD_END.finditer(name)):
        rest = rb"%b\s*\+|%b(?P<ending>\w*)%b" % (_QUOTE, _HOLE, _QUOTE)
        yield [head], rb"%b%b(?:%b)" % (_QUOTE, re.escape(head.encode()), rest)
    for tail in (name[start.start() :] for start in _TAIL_START.finditer(name)):
        before = rb"%b%b|\+\s*%b" % (_QUOTE, _HOLE, _QUOTE)
        pattern = rb"(?:%b)(?P<ending>%b)%b" % (before, re.escape(tail.encode()), _QUOTE)
        # The index of words holds `%s_done` as `s_done`.
        yield [tail, f"s{tail}"], pattern
