"""Rust."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.suites import TestReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


# A name that is a keyword is spelt with `r#`.
_KEYWORDS = """as async await box break const continue do dyn else enum extern final fn for gen if
    impl in let loop macro match mod move mut override priv pub ref return static struct trait try
    type typeof unsafe use virtual where while yield"""


class Rust(Language):
    name = "rust"
    extensions = (".rs",)
    queries = ("rust/rust.scm",)
    separator = "::"
    doc_comments = ("///", "/**")
    folder_modules = ("mod", "lib", "main")

    def test_reader(self) -> "TestReader":
        from workbench.languages.rust.suites import RustTestReader

        return RustTestReader(self.name)

    def rename_rules(self) -> "RenameRules":
        from workbench.languages.rust.renaming import RustRenaming

        return RustRenaming()

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.rust.dialect import RustDialect

        return RustDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.rust.resolver import RustWalker

        return RustWalker(catalog)

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(
            gaps=r"\bsafe\s|\bunsafe\s*(?:extern\b|\()|\buse\s*<|\basync\s+(?:move\s*)?\||\braw\b"
            r"|[$~]",
            checkers=(["rustfmt", "--edition", "2024"], ["rustfmt", "--edition", "2021"]),
        )

    def spellings(self, name: str) -> list[str]:
        if name in _KEYWORDS.split():
            return [f"r#{name}"]
        # A macro is indexed without its `!`.
        return [name[:-1]] if name.endswith("!") and name != "!" else []
