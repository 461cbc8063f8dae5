"""JavaScript, and TypeScript with and without JSX."""

from collections.abc import Sequence

from workbench.languages.language import Language


class _Script(Language):
    family = "javascript"
    keywords = ("export", "default", "declare", "const", "let", "var")
    constructor_names = ("constructor",)
    builds_own_class = rb"\bnew (this)\("
    builds_base = rb"\b(super)\s*\("
    has_default_exports = True
    folder_modules = ("index",)
    test_reader_class = "javascript.suites:ScriptTestReader"
    rename_class = "javascript.renaming:JavaScriptRenaming"
    dialect_class = "javascript.dialect:ScriptDialect"
    walker_class = "javascript.resolver:ScriptWalker"


class JavaScript(_Script):
    name = "javascript"
    interpreters = ("node", "nodejs", "zx")
    extensions = (".js", ".jsx", ".mjs", ".cjs")
    queries = ("javascript/javascript.scm", "javascript/jsx.scm", "javascript/common.scm")
    syntax_class = "javascript.syntax:JavaScriptSyntax"


class TypeScript(_Script):
    name = "typescript"
    interpreters: Sequence[str] = ("deno", "bun", "tsx", "ts-node")
    extensions: Sequence[str] = (".ts", ".mts", ".cts")
    queries: Sequence[str] = ("javascript/typescript.scm", "javascript/common.scm")
    dialect_class = "javascript.typescript:TypeScriptDialect"
    syntax_class = "javascript.syntax:TypeScriptSyntax"


class Tsx(TypeScript):
    name = "tsx"
    interpreters = ()
    extensions = (".tsx",)
    queries = ("javascript/typescript.scm", "javascript/jsx.scm", "javascript/common.scm")
    dialect_class = "javascript.typescript:TsxDialect"


class _Component(_Script):
    """Its scripts, and the expressions in its markup, are read as TypeScript."""

    queries = ("javascript/typescript.scm", "javascript/common.scm")
    syntax_class = "javascript.syntax:ComponentSyntax"

    @property
    def grammar(self) -> str:
        return "typescript"


class Vue(_Component):
    name = "vue"
    extensions = (".vue",)
    dialect_class = "javascript.components:VueDialect"


class Svelte(_Component):
    name = "svelte"
    extensions = (".svelte",)
    dialect_class = "javascript.components:SvelteDialect"
