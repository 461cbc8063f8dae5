"""Reading one file, from its bytes to its calls."""

from workbench.index.parsing.bindings import bind_names, record_variables
from workbench.index.parsing.calls import CallReader
from workbench.index.parsing.definitions import DefinitionReader
from workbench.languages.language import Language
from workbench.languages.parser import compiled_query
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Unit


class FileReader:
    def __init__(self, language: Language, source: bytes) -> None:
        text = SourceText(source)
        self.dialect = dialect = language.dialect()(text)
        query = compiled_query(language.grammar, tuple(language.queries))
        unit = Unit(language.grammar, query, text, dialect.builds(), dialect.modules_inherit)
        self.unit = unit
        DefinitionReader(language, dialect, unit).read()
        dialect.begin(unit)
        if dialect.binds_names:
            bind_names(unit, dialect)
            record_variables(unit, dialect)
        dialect.finish(unit)
        self.calls = CallReader(unit, dialect)
        dialect.record.close()

    def close(self) -> None:
        """The readers refer to each other, and a tree is too large to wait for the collector."""
        vars(self.dialect.values).clear()
        vars(self.dialect).clear()
