"""Python."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog

_GAPS = r"\b(?:type|def|class)\s+\w+\s*\[|\bexcept\b.*,|\blazy\s|\b(?i:tr?|rt)[\"']|\*.*\bfor\b"
_MISREAD = rb"\b(?:type|def|class)\s+\w+\s*\[\s*\n"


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
    syntax_gaps = _GAPS
    misread_statement = _MISREAD
    test_reader_class = "python.suites:PythonTestReader"
    rename_class = "python.renaming:PythonRenaming"
    dialect_class = "python.dialect:PythonDialect"
    walker_class = "python.resolver:PythonWalker"
    syntax_class = "python.syntax:PythonSyntax"
    prepared_by_function = "python.pytest_fixtures:prepared_by"

    def loaded_for_tests(self, path: str, catalog: "Catalog") -> list[str]:
        from workbench.languages.python.suites import PythonTestReader

        if not PythonTestReader.is_test_file(path[len(catalog.root) :]):
            return []
        set_ups = catalog.files_named("conftest.py")
        return [each for each in set_ups if path.startswith(each.removesuffix("conftest.py"))]
