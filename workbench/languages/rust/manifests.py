"""What a Cargo.toml says of other crates, for the index and for cargo's runner."""

from collections.abc import Iterator

from workbench.core.untyped_data import Table, table

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def dependencies(settings: Table) -> Iterator[tuple[str, Table]]:
    """The key and the entry of each dependency, of any kind and for any platform."""
    for section in (settings, *table(settings, "target").values()):
        for kind in _DEPENDENCY_TABLES:
            yield from ((key, table(entry)) for key, entry in table(section, kind).items())


def patches(settings: Table) -> Iterator[tuple[str, Table]]:
    """The same for each crate that a manifest, or cargo's config, puts in another's place."""
    for group in (*table(settings, "patch").values(), settings.get("replace")):
        yield from ((key, table(entry)) for key, entry in table(group).items())
