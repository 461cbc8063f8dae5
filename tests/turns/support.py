"""A project with hooks, driven through the service."""

import json
import sys

from workbench.core import trust
from workbench.core.folders import config_folder, pi_folder

FAILS_ON_BAD = "! grep -H BAD {files}"


def write_hooks(project, config, folder="."):
    return project.write(f"{folder}/.pi/edit-hooks.json", json.dumps(config, indent=2))


def trust_project(project):
    names = ("**/.pi/edit-hooks.json", ".workbench.toml")
    paths = [path for name in names for path in project.root.glob(name)]
    trust.record(project.root, {path: path.read_bytes().decode("utf-8-sig") for path in paths}, {})


def use_hooks(project, config, folder="."):
    path = write_hooks(project, config, folder)
    trust_project(project)
    return path


def use_global_hooks(config):
    pi_folder().mkdir(parents=True, exist_ok=True)
    (pi_folder() / "edit-hooks.json").write_text(json.dumps(config))
    return pi_folder() / "edit-hooks.json"


def use_settings(text):
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "config.toml").write_text(text)


def python(code):
    return f"'{sys.executable}' -c '{code}'"


class Turns:
    def __init__(self, workbench, project, session=None):
        self.workbench = workbench
        self.project = project
        self.session = session

    def call(self, tool, **arguments):
        return self.workbench.call(tool, {"session": self.session, **arguments})

    def other(self, session):
        return Turns(self.workbench, self.project, session)

    def begin(self):
        response = self.call("turn_begin")
        assert response.ok, response.diagnostics
        return response

    def edit(self, name, content="x = 1\n"):
        return self.call("file_edited", path=str(self.project.write(name, content)))

    def end(self):
        return self.call("turn_end")

    def log(self):
        return self.call("turn_log").data.turns

    def names(self, paths):
        return [path.removeprefix(f"{self.project.root}/") for path in paths]

    def ended_files(self):
        return self.names(self.end().data.files)
