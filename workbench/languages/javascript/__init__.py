"""JavaScript, and TypeScript with and without JSX."""

from collections.abc import Sequence

from workbench.languages.language import Language

_SCRIPT_GAPS = r"\bimport\s+(?:defer|source)\b|\b(?:accessor|using)\b|\b(?:with|assert)\s*\{"
_TYPESCRIPT_GAPS = (
    _SCRIPT_GAPS + r"|\bexport\s+type\s*\*|\bimport\s*\(|(?:^|[<,])\s*(?:in|out)\s+\w|\bglobal\s*\{"
    r"|\babstract\s+override\b|\bexport\s+default\s+function\s*[(<]|^\s*[&|]\s"
    r"|\bkeyof\s+readonly\b"
    # Words that are keywords only in some places, used as a label or a member.
    r"|(?:^|[\[,{;])\s*(?:abstract|any|boolean|keyof|never|number|object|readonly|string|symbol"
    r"|unique|unknown|void|infer|asserts|in_\w*|instanceof_\w*)\??:"
)
# The grammar joins a generic call signature to the member above it, and fails further on.
_CALL_SIGNATURE = rb"\n[ \t]*<(?:\r?\n|const |\w+(?:,|>\(| extends | = ))"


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
    syntax_gaps = _SCRIPT_GAPS
    syntax_checkers = (["node", "--input-type=module", "--check"], ["node", "--check"])
    syntax_class = "javascript.syntax:JavaScriptSyntax"


class TypeScript(_Script):
    name = "typescript"
    interpreters: Sequence[str] = ("deno", "bun", "tsx", "ts-node")
    extensions: Sequence[str] = (".ts", ".mts", ".cts")
    queries: Sequence[str] = ("javascript/typescript.scm", "javascript/common.scm")
    syntax_gaps = _TYPESCRIPT_GAPS
    misread_statement = _CALL_SIGNATURE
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
