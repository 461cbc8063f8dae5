"""What a long-lived process lets go of."""

import gc

from workbench.languages.walking.explorer import NameTable


def test_an_edit_frees_the_resolvers_tables_without_the_collector(project, workbench):
    def tables_after(source):
        project.write("cart.py", f"def total(): pass\n{source}\n")
        assert workbench.call("callers", {"name": "total"}).data.calls
        return sum(isinstance(each, NameTable) for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        first, *later = (tables_after("total()\n" * calls) for calls in (1, 2, 3))
    finally:
        gc.enable()
    assert 0 < max(later) <= first
