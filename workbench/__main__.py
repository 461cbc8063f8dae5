"""The `workbench` command."""

import gc
import sys


def main() -> None:
    # Imports and long answers make many objects and next to no cycles.
    gc.set_threshold(20_000)
    arguments = sys.argv[1:]
    if next((word for word in arguments if not word.startswith("-")), None) == "hook":
        # Hosts run this on every edit and give exit code 2 a meaning, so click stays out of it.
        from workbench.frontends.host_hooks.entry import main as run_hook

        arguments.remove("hook")
        gc.set_threshold(200_000)
        exit_code = run_hook(arguments)
        gc.freeze()  # The interpreter would search every object for cycles as it exits.
        sys.exit(exit_code)

    from workbench.frontends.cli.shortcut import run_if_plain
    from workbench.frontends.startup import load_msgspec_alone

    load_msgspec_alone()
    run_if_plain(arguments)

    from workbench.frontends.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
