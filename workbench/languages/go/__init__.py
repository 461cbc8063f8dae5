"""Go."""

from workbench.languages.language import Language


class Go(Language):
    name = "go"
    extensions = (".go",)
    queries = ("go/go.scm",)
    shares_packages = True
    doc_comments = ("/",)
    keywords = ("type", "const", "var")
    test_name = r"(Test|Benchmark|Fuzz|Example)(?![a-z])"
    tests_need_test_path = True
    syntax_gaps = r"\bnew\("
    syntax_checkers = (["gofmt"],)
    test_reader_class = "go.suites:GoTestReader"
    rename_class = "go.renaming:GoRenaming"
    dialect_class = "go.dialect:GoDialect"
    walker_class = "go.resolver:GoWalker"
