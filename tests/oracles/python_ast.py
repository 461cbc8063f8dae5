"""Compare definitions and calls with CPython's `ast`: python -m tests.oracles.python_ast DIR"""

import ast
import sys
import warnings

from tests.oracles.comparison import compare, source_files

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def expected(path):
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return path, None, None
    definitions, callees = [], []
    pending = [(tree, True)]
    while pending:
        node, at_top = pending.pop()
        if isinstance(node, SCOPES):
            definitions.append((node.name, node.lineno))
            callees += node.decorator_list
            at_top = False
        elif isinstance(node, ast.Call):
            callees.append(node.func)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if at_top or isinstance(node.value, ast.Lambda):
                definitions += [(name.id, name.lineno) for name in assigned_names(targets)]
        elif type(node).__name__ == "TypeAlias":
            definitions.append((node.name.id, node.lineno))
        pending += [(child, at_top) for child in ast.iter_child_nodes(node)]
    calls = [
        (callee.id if isinstance(callee, ast.Name) else callee.attr, callee.end_lineno)
        for callee in callees
        if isinstance(callee, ast.Name | ast.Attribute)
    ]
    return path, definitions, calls


def assigned_names(targets):
    for target in targets:
        if isinstance(target, ast.Name):
            yield target
        elif isinstance(target, ast.Starred):
            yield from assigned_names([target.value])
        elif isinstance(target, ast.Tuple | ast.List):
            yield from assigned_names(target.elts)


if __name__ == "__main__":
    sys.exit(compare(map(expected, source_files(__doc__, (".py", ".pyi")))))
