"""For the languages that have `#if`."""

from workbench.languages.c.preprocessor import builds_of
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.unit import Builds


class PreprocessedDialect(Dialect):
    heads_share_bodies = True

    def builds(self) -> Builds:
        return builds_of(self.text.source)
