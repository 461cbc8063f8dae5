import os


def tree_of(project):
    """Every file's mode and bytes, and every symlink's target."""
    tree = {}
    for path in project.root.rglob("*"):
        name = str(path.relative_to(project.root))
        if path.is_symlink():
            tree[name] = os.readlink(path)
        elif path.is_file() and not name.startswith(".git/"):
            tree[name] = (path.stat().st_mode, path.read_bytes())
    return tree
