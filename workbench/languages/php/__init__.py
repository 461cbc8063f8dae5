"""PHP."""

from workbench.languages.language import Language


class Php(Language):
    name = "php"
    extensions = (".php", ".phtml")
    interpreters = ("php",)
    queries = ("php/php.scm",)
    shares_packages = True
    constructor_names = ("__construct",)
    test_attribute = r"[\[,\\]\s*Test\b"
    test_name = "test[A-Z_]"
    syntax_gaps = r"\bclone\s*\(|\((?:void|set)\)|\bfinal\s.*\$"
    syntax_checkers = (["php", "-n", "-l"],)
