"""Rust."""

from workbench.languages.language import Language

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
    syntax_gaps = (
        r"\bsafe\s|\bunsafe\s*(?:extern\b|\()|\buse\s*<|\basync\s+(?:move\s*)?\||\braw\b|[$~]"
    )
    syntax_checkers = (["rustfmt", "--edition", "2024"], ["rustfmt", "--edition", "2021"])
    test_reader_class = "rust.suites:RustTestReader"
    rename_class = "rust.renaming:RustRenaming"
    dialect_class = "rust.dialect:RustDialect"
    walker_class = "rust.resolver:RustWalker"

    def spellings(self, name: str) -> list[str]:
        if name in _KEYWORDS.split():
            return [f"r#{name}"]
        # A macro is indexed without its `!`.
        return [name[:-1]] if name.endswith("!") and name != "!" else []
