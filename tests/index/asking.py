"""Short forms of the index's answers."""

import os


def answer(workbench, tool, **arguments):
    response = workbench.call(tool, arguments)
    assert response.ok, response.summary
    return response.data


def where(workbench, item):
    return f"{os.path.relpath(item.path, workbench.roots.project)}:{item.line}"


def definitions(workbench, name, **arguments):
    found = answer(workbench, "def", name=name, **arguments).definitions
    return [where(workbench, each) for each in found]


def calls(workbench, name, **arguments):
    found = answer(workbench, "callers", name=name, **arguments).calls
    return [(where(workbench, call), call.confidence) for call in found]


def write_many(project, files=40, padding=20_000):
    """Enough source that indexing it takes worker processes."""
    for number in range(files):
        source = f"def f{number}():\n    shared()\n# {'x' * padding}\n"
        project.write(f"many/m{number}.py", source)
