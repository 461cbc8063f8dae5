"""Django's models: what a relation holds, and what a query gives."""

import re

from workbench.languages.routes import Route, builtin, instance
from workbench.languages.walking.library import FIRST, ITSELF, pair, returns
from workbench.languages.walking.targets import Found, Instance, Outcome, Outside, Target, agreed
from workbench.languages.walking.walker import Walker

QUERY = "(query)"
"""The type of a manager or a query set. Its argument is an instance of the model."""
APP = "(app) "
"""Starts the source of a route to a model that a string names. The app's label follows."""

MODEL_CALLS = ("ForeignKey", "OneToOneField", "ManyToManyField", "_object_or_404")
"""How the names end of the calls that take a model first."""
QUERY_MEMBERS = {
    "(element)": FIRST,
    "get first last create earliest latest aget afirst alast acreate": returns(FIRST),
    "get_or_create update_or_create": returns(pair(FIRST, builtin("bool"))),
    "all filter exclude order_by reverse distinct annotate select_related prefetch_related "
    "select_for_update only defer using none iterator": returns(ITSELF),
}

_QUOTED_MODEL = re.compile(r"""["'](?:(\w+)\.)?(\w+)["']""")
# Unlike `settings.AUTH_USER_MODEL`, which may be any model.
_MODEL_NAME = re.compile(r"(?:\w+\.)*[A-Z]\w*[a-z]\w*")


def model_value(call: str, written: str, named: Route | None, owner: int) -> Route | None:
    """What one of MODEL_CALLS gives in the class `owner`. `written` is its model argument."""
    quoted = _QUOTED_MODEL.fullmatch(written)
    if quoted and quoted[2] == "self":
        model = Route("self", owner) if owner >= 0 else None
    elif quoted:
        model = instance(Route("import", steps=(quoted[2],), source=APP + (quoted[1] or "")))
    else:
        model = instance(named) if _MODEL_NAME.fullmatch(written) else None
    return builtin(QUERY, model) if model and call.endswith("ManyToManyField") else model


def model_named(walker: Walker, path: str, label: str, name: str) -> Target:
    """The one class of that name in the app with the label, or else in the file's own app."""
    app = f"/{label}/models" if label else path.rpartition("/models")[0] + "/models"
    files = walker.files_defining(name, ".py")
    return _only_class(walker, [f for f in files if app in f or (f == path and not label)], name)


def related_manager(walker: Walker, model: Found, name: str) -> Target:
    """Resolve a model's `line_set`, which queries the model `Line`."""
    if not _is_implied(walker, model, name):
        return Outcome.UNKNOWN
    other = name.removesuffix("_set").capitalize()
    files = [f for f in walker.files_defining(other, ".py") if "/models" in f]
    found = _only_class(walker, files, other)
    return Outside(QUERY, (Instance(found),)) if isinstance(found, Found) else found


def _only_class(walker: Walker, files: list[str], name: str) -> Target:
    classes = (each for each in walker.definitions_named(name, files) if walker.is_a(each, "class"))
    found = agreed(each for each in classes if walker.definition(each).qualified_name == name)
    return found if isinstance(found, Found) else Outcome.UNKNOWN


def default_manager(walker: Walker, model: Found) -> Target:
    """The `objects` of a class that derives from Django's `Model` and declares none."""
    is_implied = _is_implied(walker, model, "objects")
    return Outside(QUERY, (Instance(model),)) if is_implied else Outcome.UNKNOWN


def _is_implied(walker: Walker, model: Found, name: str) -> bool:
    """Whether a class derives from `Model`, and nothing on the way declares the member."""
    lineage, is_model = [model.bare()], False
    for each in lineage:
        if walker.own_member(each, name, None) is not Outcome.MISSING:
            return False
        for base in walker.bases(each):
            is_model |= isinstance(base, Outside) and base.name == "Model"
            if isinstance(base, Instance) and base.type.bare() not in lineage:
                lineage.append(base.type.bare())
    return is_model
