"""A Python project under pytest, unittest or Django. One set of watchers watches all three."""

from collections.abc import Sequence

from workbench.languages.python.manifests import configures_pytest
from workbench.proof.command import ShellStep
from workbench.proof.harness import TestSelection, Watch
from workbench.runners.python.environment import own_environment
from workbench.runners.python.sources import PythonSources
from workbench.runners.python.watch import PythonWatch


class PythonHarness(PythonSources):
    def watch(self, selection: TestSelection) -> Watch:
        watch = PythonWatch(self, selection)
        self._toolchain = None  # The project's command may make its environment.
        return watch


class PytestHarness(PythonHarness):
    runner = "pytest"

    def plain_step(self, selection: TestSelection) -> ShellStep:
        files = [selection.path] if selection.path else sorted(selection.files or ())
        targets = [self.relative(path) for path in files] or list(selection.ids)
        arguments = [f"./{each}" if each.startswith(("-", "@")) else each for each in targets]
        if not targets:
            apart = (
                f
                for f in self.nested
                if configures_pytest(self.tree.manifests, f) or own_environment(f)
            )
            arguments = sorted(f"--ignore={self.relative(str(folder))}" for folder in apart)
        keyword = [f"-k={selection.filter}"] if selection.filter else []
        python = self.toolchain().program or "python"
        return ShellStep([python, "-m", "pytest", *keyword, *arguments], self.suite.env)


class UnittestHarness(PythonHarness):
    runner = "unittest"
    start: Sequence[str] = ("-m", "unittest")

    def plain_step(self, selection: TestSelection) -> ShellStep:
        """The watchers apply a selection. Only a command that reruns one test names it."""
        names = [] if selection.files is not None else [*map(_dotted, selection.ids)]
        arguments = names or self._discovery()
        return ShellStep(
            [self.toolchain().program or "python", *self.start, *arguments], self.suite.env
        )

    def _discovery(self) -> list[str]:
        """unittest does not look into a folder that is no package."""
        folders = {self.relative(path).partition("/")[0] for path in self.test_files_at(self.root)}
        hidden = [
            f
            for f in folders
            if not (f.endswith(".py") or self.tree.lists(self.root / f / "__init__.py"))
        ]
        return ["discover", "-s", f"./{hidden[0]}"] if hidden and len(folders) == 1 else []


class DjangoHarness(UnittestHarness):
    runner = "django"
    start = ("manage.py", "test")

    def _discovery(self) -> list[str]:
        return []


def _dotted(test_id: str) -> str:
    path, _, name = test_id.partition("[")[0].partition("::")
    return ".".join(filter(None, [*path.removesuffix(".py").split("/"), *name.split("::")]))
