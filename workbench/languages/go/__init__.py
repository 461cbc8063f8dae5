"""Go."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.suites import TestReader
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


class Go(Language):
    name = "go"
    extensions = (".go",)
    queries = ("go/go.scm",)
    shares_packages = True
    doc_comments = ("/",)
    keywords = ("type", "const", "var")
    test_name = r"(Test|Benchmark|Fuzz|Example)(?![a-z])"
    tests_need_test_path = True

    def test_reader(self) -> "TestReader":
        from workbench.languages.go.suites import GoTestReader

        return GoTestReader(self.name)

    def rename_rules(self) -> "RenameRules":
        from workbench.languages.go.renaming import GoRenaming

        return GoRenaming()

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.go.dialect import GoDialect

        return GoDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.go.resolver import GoWalker

        return GoWalker(catalog)

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(gaps=r"\bnew\(", checkers=(["gofmt"],))
