"""A command that belongs to no project of a known runner. Its exit code is all there is."""

from pathlib import Path

from workbench.core.config import SuiteConfig
from workbench.core.tool import Context
from workbench.proof.command import OwnCommand, ShellStep
from workbench.proof.harness import Environment, Harness, TestSelection
from workbench.proof.source_tree import SOURCE_SUFFIXES, SourceTree
from workbench.runners.python.environment import activated, own_environment


class CommandHarness(Harness):
    """A command in any language, whose tests are not known until it has run."""

    suffixes = SOURCE_SUFFIXES

    def environment(self) -> Environment:
        """The virtual environment and the Node programs that are installed in or around it."""
        folders = list(self.tree.upwards(self.root))
        python = activated(next(filter(None, map(own_environment, folders)), None))
        programs = filter(Path.is_dir, (folder / "node_modules/.bin" for folder in folders))
        return Environment([*python.path, *map(str, programs)], python.variables)


class ExitCodeHarness(CommandHarness):
    stands_for_command = True

    def __init__(
        self,
        context: Context,
        tree: SourceTree,
        command: OwnCommand,
        suite: SuiteConfig | None = None,
    ) -> None:
        program = Path(command.line.split()[0]).name
        self.runner = "command" if command.is_suite else program
        super().__init__(context, tree, command.folder, suite)
        self.candidates = [command]

    def plain_step(self, selection: TestSelection) -> ShellStep:
        return self.candidates[0].step
