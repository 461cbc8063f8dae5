"""Python."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.facts import Definition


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
    test_reader_class = "python.suites:PythonTestReader"
    rename_class = "python.renaming:PythonRenaming"
    dialect_class = "python.dialect:PythonDialect"
    walker_class = "python.resolver:PythonWalker"
    syntax_class = "python.syntax:PythonSyntax"

    def loaded_for_tests(self, path: str, catalog: "Catalog") -> list[str]:
        from workbench.languages.python.suites import PythonTestReader

        if not PythonTestReader.is_test_file(path[len(catalog.root) :]):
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
