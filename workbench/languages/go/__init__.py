"""Go."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.syntax_rules import SyntaxRules


class Go(Language):
    name = "go"
    extensions = (".go",)
    queries = ("go/go.scm",)
    shares_packages = True
    doc_comments = ("/",)
    keywords = ("type", "const", "var")
    test_name = r"(Test|Benchmark|Fuzz|Example)(?![a-z])"
    tests_need_test_path = True
    test_reader_class = "go.suites:GoTestReader"
    rename_class = "go.renaming:GoRenaming"
    dialect_class = "go.dialect:GoDialect"
    walker_class = "go.resolver:GoWalker"

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(gaps=r"\bnew\(", checkers=(["gofmt"],))
