"""The editor for a YAML rule. TextArea is slow to import, so this loads when first wanted."""

from textual import events
from textual.widgets import TextArea

from workbench.core.text import printable

EXAMPLE = """\
language: python
rule:
  pattern: print($$$ARGS)
  inside: {kind: function_definition, stopBy: end}"""


class RuleEditor(TextArea):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id, placeholder=EXAMPLE, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
