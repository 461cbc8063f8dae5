"""What is to be trusted, as a terminal shows it."""

from collections.abc import Iterator

from workbench.checking.approval import TrustReview
from workbench.core.rendering import Line, Span

MAX_DEFINITION_LINES = 20
_REMARKS = {"trusted": "unchanged", "untrusted": "new", "changed": "changed", "removed": "removed"}


def review_lines(review: TrustReview) -> Iterator[Line]:
    for file in review.files:
        yield [Span(file.path, "path"), Span(f" ({_REMARKS[file.state]})", "dim")]
        for each in file.commands:
            where = "" if each.subtree == "." else f" in {each.subtree}/"
            yield [f"  {each.hook} {' '.join(each.globs)}{where}: ", Span(each.command, "name")]
        if not file.commands:
            yield from (f"  {line}" for line in (file.text or "").splitlines())
        if file.patch:
            yield [Span("  Since it was trusted:", "dim")]
            yield from (f"  {line}" for line in file.patch.splitlines())
    for test in review.tests:
        remark = f" ({_REMARKS[test.state]})" if test.task_runner else ""
        command = Span(test.command, "name")
        yield ["Tests in ", Span(test.folder, "path"), ": ", command, Span(remark, "dim")]
        yield from (f"  {line}" for line in test.definition.splitlines()[:MAX_DEFINITION_LINES])
    if review.tests:
        yield "To judge a change, earlier versions of the code are run too, in a copy."
