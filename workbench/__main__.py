"""The `workbench` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        # Hosts run this on every edit and give exit code 2 a meaning, so click stays out of it.
        from workbench.frontends.hosts.entry import main as run_hook

        sys.exit(run_hook(sys.argv[2:]))

    from workbench.frontends.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
