"""Python."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.facts import Definition
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.suites import TestReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


class Python(Language):
    name = "python"
    extensions = (".py", ".pyi", ".pyw")
    interpreters = ("python", "pypy", "uv")
    queries = ("python/python.scm",)
    test_name = "test"
    tests_need_test_path = True
    constructor_names = ("__init__", "__new__", "__post_init__")
    builds_own_class = rb"\b(type(?=\(self\)\()|(?<=\bself\.)__class__(?=\())"
    folder_modules = ("__init__",)

    def test_reader(self) -> "TestReader":
        from workbench.languages.python.suites import PythonTestReader

        return PythonTestReader()

    def rename_rules(self) -> "RenameRules":
        from workbench.languages.python.renaming import PythonRenaming

        return PythonRenaming()

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.python.dialect import PythonDialect

        return PythonDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.python.resolver import PythonWalker

        return PythonWalker(catalog)

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.python.syntax import PythonSyntax

        return PythonSyntax()

    def loaded_for_tests(self, path: str, catalog: "Catalog") -> list[str]:
        if not self.test_reader().is_test_file(path[len(catalog.root) :]):
            return []
        set_ups = catalog.files_named("conftest.py")
        return [each for each in set_ups if path.startswith(each.removesuffix("conftest.py"))]

    def prepared_by(
        self,
        path: str,
        set_up: "Definition",
        read: Callable[[], bytes],
        test_files: Callable[[], Iterable[str]],
        catalog: "Catalog",
    ) -> "Iterable[tuple[str, Definition]]":
        from workbench.languages.python.pytest_fixtures import prepared_by

        return prepared_by(path, set_up, read, test_files, catalog)
