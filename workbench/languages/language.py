"""What the workbench asks of a language. Each folder's `__init__.py` answers for one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.facts import Definition
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.suites import TestReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker

EVERYWHERE = "^"
"""As `syntax_gaps`: most errors are false, so that only unpaired brackets count."""


class Language(Protocol):
    """Every process imports these, so the heavy parts are named, and imported when needed."""

    name: str
    extensions: Sequence[str]
    interpreters: Sequence[str] = ()
    """What the `#!` line of a script without an extension may name, less any version."""
    queries: Sequence[str]
    """Query files below `languages/`. Where two patterns find one name, the first wins."""
    family: str | None = None
    """The name that it shares with the languages whose files it can import."""
    kin_extensions: Sequence[str] = ()
    """The extensions of the whole family."""
    shares_packages: bool = False
    """Whether the files of one package see each other without an import."""
    separator: str = "."
    doc_comments: tuple[str, ...] = ("/**",)
    """How the comments start that belong to the definition below them."""
    keywords: Sequence[str] = ()
    """Words that open a definition, though the grammar puts them outside its node."""
    test_attribute: str | None = None
    test_name: str | None = None
    """A function is a test when one of its attributes, or its name, matches."""
    tests_need_test_path: bool = False
    """Whether production code may bear the marks of a test."""
    constructor_names: Sequence[str] = ()
    """The methods that run when their class is called."""
    builds_own_class: bytes = b""
    builds_base: bytes = b""
    """Patterns for running a constructor without naming its class. The group is the keyword."""
    has_default_exports: bool = False
    """Whether a file can import a definition without ever spelling its name."""
    folder_modules: Sequence[str] = ()
    """Stems of the files that stand for their folder, such as `__init__`."""
    syntax_gaps: str | None = None
    """Matches a line that the grammar may reject though it is valid."""
    misread_statement: bytes | None = None
    """Matches a statement that the grammar ends too early, which spoils those after it."""
    syntax_checkers: Sequence[list[str]] = ()
    """Commands that accept valid source on stdin, and run none of it."""
    dialect_class: str = "reading.dialect:Dialect"
    syntax_class: str = "syntax_rules:SyntaxRules"
    walker_class: str = ""
    name_walker_class: str = "walking.by_name:NameWalker"
    test_reader_class: str = ""
    rename_class: str = ""
    prepared_by_function: str = ""
    """Each is `module:name` below `languages/`, for the method that gives that part."""

    @property
    def grammar(self) -> str:
        return self.name

    def dialect(self) -> "type[Dialect]":
        """How to read what the query's patterns cannot say."""
        return cast("type[Dialect]", _part(self.dialect_class))

    def walker(self, catalog: "Catalog") -> "Walker":
        """What follows routes. The default knows bases and imports by their looks, no calls."""
        if self.walker_class:
            return cast("Walker", _part(self.walker_class)(catalog))
        by_name, extensions = _part(self.name_walker_class), self.kin_extensions or self.extensions
        return cast("Walker", by_name(catalog, extensions, shares_packages=self.shares_packages))

    def syntax_rules(self) -> "SyntaxRules":
        """How to tell a real syntax error from a gap in the grammar."""
        return cast("SyntaxRules", _part(self.syntax_class)())

    def test_reader(self) -> "TestReader | None":
        """What reads a file's tests and their assertions, for the census and the audit."""
        return _part(self.test_reader_class)(self.name) if self.test_reader_class else None

    def rename_rules(self) -> "RenameRules | None":
        """What a rename must heed. None where calls are known by name only."""
        return _part(self.rename_class)() if self.rename_class else None

    def loaded_for_tests(self, path: str, catalog: "Catalog") -> Sequence[str]:
        """The files that a test runner loads with a test file, though it imports none of them."""
        return ()

    def spellings(self, name: str) -> Sequence[str]:
        """The other names under which the index may hold what a person calls `name`."""
        return ()

    def prepared_by(
        self,
        path: str,
        set_up: "Definition",
        read: Callable[[], bytes],
        test_files: Callable[[], Iterable[str]],
        catalog: "Catalog",
    ) -> "Iterable[tuple[str, Definition]]":
        """What a test runner prepares with a function of a test file, though nothing calls it."""
        name = self.prepared_by_function
        return _part(name)(path, set_up, read, test_files, catalog) if name else ()


@cache
def _part(name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(f"workbench.languages.{module}"), attribute)
