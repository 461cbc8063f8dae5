"""`callers`: every call of a name, the certain ones first."""

from collections import Counter
from collections.abc import Iterable, Iterator

from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Tool
from workbench.index.graph.calls import ResolvedCall, calls_meaning, calls_of, unwritten_calls
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import Subject, definitions_meant
from workbench.index.tools import call_lists
from workbench.index.tools.call_lists import CONFIDENCES, Calls, described
from workbench.index.tools.common import NameParams, asking, paged, unsupported_warnings
from workbench.index.view import View
from workbench.languages.catalog import Confidence


class Ranking:
    """Counts all the calls and keeps the first, since one name may have a million.

    The surest come first, and among equals those outside the tests.
    """

    def __init__(self, view: View, calls: Iterable[ResolvedCall], keep: int) -> None:
        self.levels: Counter[Confidence] = Counter()
        self.outside_scope = 0
        files: set[str] = set()
        kept: dict[tuple[Confidence, bool], list[ResolvedCall]] = {
            (level, in_test): [] for level in CONFIDENCES for in_test in (False, True)
        }
        for call in calls:
            if call.path not in files:
                view.context.cancel.check()
                if not view.holds(call.path):
                    self.outside_scope += 1
                    continue
                files.add(call.path)
            level = call.resolution.confidence
            self.levels[level] += 1
            if len(group := kept[level, view.is_test_side(call.path)]) < keep:
                group.append(call)
        self.first = [call for group in kept.values() for call in group][:keep]
        self.files = len(files)


def _answer(view: View, params: NameParams) -> Response[Calls]:
    whole, asked = view.widened(), AskedName.parse(params.name)
    subject = Subject(whole, definitions_meant(whole, params.name))
    ranking = Ranking(view, _calls(whole, asked, subject), params.offset + params.max_results)
    total = ranking.levels.total()
    shown = described(view, params.page(ranking.first), subject if asked.is_narrowed else None)
    summary = f"{count(total, 'call')} of {params.name}"
    if total:
        summary += f" in {count(ranking.files, 'file')}"
    levels = [f"{n:,} {each}" for each in CONFIDENCES if (n := ranking.levels[each])]
    if len(levels) > 1:
        summary += f" ({', '.join(levels)})"
    if ranking.outside_scope:
        summary += f"; {ranking.outside_scope:,} more outside this path"
    answer = Calls(shown, outside_scope=ranking.outside_scope, total=total)
    names = subject.names if asked.place else [asked.name]
    notes = unsupported_warnings(view, names, with_templates=True)
    unknown = None if total or subject.definitions else params.name
    response = paged(view, params, answer, summary, notes, unknown)
    if subject.definitions and not (total or ranking.outside_scope):
        hint = "It may be passed as a value or called implicitly: see references and impact."
        response.suggestions.append(hint)
    return response


def _calls(view: View, asked: AskedName, subject: Subject) -> Iterator[ResolvedCall]:
    if subject.definitions and asked.is_narrowed:
        return calls_meaning(view, subject, written_after=asked.qualifiers[-1:])
    return _calls_by_name(view, asked, subject)


def _calls_by_name(view: View, asked: AskedName, subject: Subject) -> Iterator[ResolvedCall]:
    for name in asked.spellings():
        is_called = False
        for call in calls_of(view, name):
            # With no definition to hold it against, as for `json.loads`, the text decides.
            if not asked.qualifiers or call.site.qualifier == asked.qualifiers[-1]:
                is_called = True
                yield call
        if is_called:
            break
    yield from unwritten_calls(view, subject)


CALLERS = Tool(
    name="callers",
    description="Every call of a function or method, with its caller and how sure its target is. "
    "Prefer it to grep before changing one: it follows types and aliases, and skips comments.",
    params=NameParams,
    result=Calls,
    run=asking(_answer),
    render=call_lists.render,
    condense=call_lists.condense,
)
