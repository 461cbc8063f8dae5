"""JavaScript, and TypeScript with and without JSX."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.suites import SuiteReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


class _Script(Language):
    family = "javascript"
    keywords = ("export", "default", "declare", "const", "let", "var")
    constructor_names = ("constructor",)
    has_default_exports = True
    folder_modules = ("index",)

    def suite_reader(self) -> "SuiteReader":
        from workbench.languages.javascript.suites import ScriptSuites

        return ScriptSuites(self.name)

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.dialect import ScriptDialect

        return ScriptDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.javascript.resolver import ScriptWalker

        return ScriptWalker(catalog)


class JavaScript(_Script):
    name = "javascript"
    extensions = (".js", ".jsx", ".mjs", ".cjs")
    queries = ("javascript/javascript.scm", "javascript/jsx.scm", "javascript/common.scm")

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.javascript.syntax import JavaScriptSyntax

        return JavaScriptSyntax()


class TypeScript(_Script):
    name = "typescript"
    extensions: Sequence[str] = (".ts", ".mts", ".cts")
    queries: Sequence[str] = ("javascript/typescript.scm", "javascript/common.scm")

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.javascript.syntax import TypeScriptSyntax

        return TypeScriptSyntax()


class Tsx(TypeScript):
    name = "tsx"
    extensions = (".tsx",)
    queries = ("javascript/typescript.scm", "javascript/jsx.scm", "javascript/common.scm")
