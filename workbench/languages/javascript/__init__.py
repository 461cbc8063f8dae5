"""JavaScript, and TypeScript with and without JSX."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.suites import TestReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


class _Script(Language):
    family = "javascript"
    keywords = ("export", "default", "declare", "const", "let", "var")
    constructor_names = ("constructor",)
    builds_own_class = rb"\bnew (this)\("
    builds_base = rb"\b(super)\s*\("
    has_default_exports = True
    folder_modules = ("index",)

    def test_reader(self) -> "TestReader":
        from workbench.languages.javascript.suites import ScriptTestReader

        return ScriptTestReader(self.name)

    def rename_rules(self) -> "RenameRules":
        from workbench.languages.javascript.renaming import JavaScriptRenaming

        return JavaScriptRenaming()

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.dialect import ScriptDialect

        return ScriptDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.javascript.resolver import ScriptWalker

        return ScriptWalker(catalog)


class JavaScript(_Script):
    name = "javascript"
    interpreters = ("node", "nodejs", "zx")
    extensions = (".js", ".jsx", ".mjs", ".cjs")
    queries = ("javascript/javascript.scm", "javascript/jsx.scm", "javascript/common.scm")

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.javascript.syntax import JavaScriptSyntax

        return JavaScriptSyntax()


class TypeScript(_Script):
    name = "typescript"
    interpreters: Sequence[str] = ("deno", "bun", "tsx", "ts-node")
    extensions: Sequence[str] = (".ts", ".mts", ".cts")
    queries: Sequence[str] = ("javascript/typescript.scm", "javascript/common.scm")

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.typescript import TypeScriptDialect

        return TypeScriptDialect

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.javascript.syntax import TypeScriptSyntax

        return TypeScriptSyntax()


class Tsx(TypeScript):
    name = "tsx"
    interpreters = ()
    extensions = (".tsx",)
    queries = ("javascript/typescript.scm", "javascript/jsx.scm", "javascript/common.scm")

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.typescript import TsxDialect

        return TsxDialect


class _Component(_Script):
    """Its scripts, and the expressions in its markup, are read as TypeScript."""

    queries = ("javascript/typescript.scm", "javascript/common.scm")

    @property
    def grammar(self) -> str:
        return "typescript"

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.javascript.syntax import ComponentSyntax

        return ComponentSyntax()


class Vue(_Component):
    name = "vue"
    extensions = (".vue",)

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.components import VueDialect

        return VueDialect


class Svelte(_Component):
    name = "svelte"
    extensions = (".svelte",)

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.javascript.components import SvelteDialect

        return SvelteDialect
