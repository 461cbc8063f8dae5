"""Where a project's manifest says that its packages lie."""

import re

from workbench.core.toml import parse_toml
from workbench.core.untyped_data import table

_LISTED = re.compile(r"^package_dir\s*=((?:.*\n?)(?:[ \t]+.*\n?)*)", re.M)
_WRITTEN = re.compile(r"package_dir\s*=\s*\{([^}]*)")
_ENTRY = re.compile(r"""["']?(?<![\w.])([\w.]*)["']?[ \t]{0,80}[=:][ \t]*["']?([\w./-]+)""")


def package_folders(manifest: str, content: bytes) -> list[tuple[str, str]]:
    """(package, folder), where no package means that the folder holds packages."""
    text = content.decode("utf-8-sig")
    if not manifest.endswith(".toml"):
        found = (_LISTED if manifest.endswith(".cfg") else _WRITTEN).search(text)
        return _ENTRY.findall(found[1]) if found else []
    tool = table(parse_toml(text), "tool")
    places = [*table(tool, "setuptools", "package-dir").items()]
    homes = [
        *_listed(table(tool, "setuptools", "packages", "find").get("where")),
        *_listed(table(tool, "pytest", "ini_options").get("pythonpath")),
        *(table(each).get("from") for each in _listed(table(tool, "poetry").get("packages"))),
        *(
            str(each).rpartition("/")[0]
            for each in _listed(table(tool, "hatch", "build", "targets", "wheel").get("packages"))
        ),
        table(tool, "pdm", "build").get("package-dir"),
        table(tool, "maturin").get("python-source"),
    ]
    places += [("", home) for home in homes]
    return [(package, folder) for package, folder in places if folder and isinstance(folder, str)]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
