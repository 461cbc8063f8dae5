"""Questions that only the UI asks. Run them through `Workbench.perform`."""

from workbench.core.response import Record, Response
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.queries.call_graph import calls_of
from workbench.index.queries.callers import Calls, Target, answer_with_calls
from workbench.index.queries.common import NameParams
from workbench.index.view import View


class Pulse(Record):
    version: int
    """Differs from the last one when a source file may have changed, come or gone."""
    files: int
    pending: int
    skipped: int


def pulse(context: Context) -> Response[Pulse]:
    """Cheap enough to poll. It also sets the whole root indexing in the background."""

    def question(view: View) -> Response[Pulse]:
        tree = view.tree
        state = Pulse(tree.version, len(tree.files), len(tree.pending), len(view.skipped()))
        return Response(state, "")

    return ask(context, str(context.roots.project), question)


def source_files(context: Context) -> Response[list[str]]:
    """Every source file of the project, in order, without waiting for the index."""
    return ask(context, str(context.roots.project), lambda view: Response(view.paths(), ""))


def callers_of(context: Context, target: Target, max_results: int) -> Response[Calls]:
    """The calls anywhere in the project that lead to one definition, then those that might."""

    def question(view: View) -> Response[Calls]:
        calls = [
            call
            for call in calls_of(view, target.name)
            if (found := call.resolution.definition) is None
            or (call.resolution.path, found.qualified_name) == (target.path, target.qualified_name)
        ]
        params = NameParams(name=target.qualified_name, max_results=max_results)
        return answer_with_calls(view, calls, params)

    return ask(context, str(context.roots.project), question)
