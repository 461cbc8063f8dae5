"""Ruby."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.walking.walker import Walker


class Ruby(Language):
    name = "ruby"
    extensions = (".rb", ".rake", ".gemspec", ".ru")
    interpreters = ("ruby",)
    queries = ("ruby/ruby.scm",)
    doc_comments = ("#",)
    constructor_names = ("initialize",)
    test_name = "test_"
    syntax_gaps = r"\bdef\s.*\s=\s"
    syntax_checkers = (["ruby", "-c"],)
    dialect_class = "ruby.dialect:RubyDialect"

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.ruby.resolver import RubyWalker

        return RubyWalker(catalog, self.extensions, shares_packages=False)
