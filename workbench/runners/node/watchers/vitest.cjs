// Adds a reporter to Vitest as it starts, and narrows its list of files.
const { readdirSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

const STATUSES = { pass: "passed", fail: "failed" };

const tasksIn = (task) => [task, ...(task.tasks ?? []).flatMap(tasksIn)];
const isFile = (task) => !task || "filepath" in task;
const titlesOf = (task) => (isFile(task) ? [] : [...titlesOf(task.suite), task.name]);

class Reporter {
  constructor(watch, vitest) {
    this.watch = watch;
    this.vitest = vitest;
    this.hidesLocations = !vitest.projects.some(({ config }) => config.includeTaskLocation);
  }

  errorsOf = (task) => (task.result?.errors ?? []).map(this.watch.describe).join("\n");

  caseOf(task) {
    const status = STATUSES[task.result?.state] ?? "skipped";
    return { titles: titlesOf(task), line: task.location?.line, status };
  }

  // Only files are told as running: a test that never yields holds back the news of its start.
  onTestModuleQueued({ moduleId: path }) {
    this.watch.emit({ kind: "began", path, titles: [] });
  }

  onTestModuleEnd({ moduleId: path }) {
    this.watch.emit({ kind: "over", path, titles: [] });
  }

  onTestCaseResult({ task, module }) {
    this.watch.emit({ kind: "result", path: module.moduleId, ...this.caseOf(task) });
  }

  onUserConsoleLog({ taskId, content }) {
    const task = this.vitest.state.idMap.get(taskId);
    if (task?.type !== "test") return;
    const [path, text] = [task.file.filepath, content.slice(-2000)];
    this.watch.emit({ kind: "printed", path, titles: titlesOf(task), text });
  }

  onTestRunEnd() {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const { emit, describe } = this.watch;
    const { state, snapshot } = this.vitest;
    for (const file of state.getFiles()) this.emitFile(file);
    for (const error of state.getUnhandledErrors()) emit({ kind: "error", error: describe(error) });
    this.emitImports();
    emit({ kind: "snapshots", written: snapshot.summary.added + snapshot.summary.updated });
    emit({ kind: "end" });
  }

  // Its name before Vitest 3.
  onFinished = this.onTestRunEnd;

  emitFile(file) {
    const tasks = tasksIn(file);
    const tests = tasks.filter((task) => !task.tasks);
    const cases = tests.map((task) => ({ ...this.caseOf(task), error: this.errorsOf(task) }));
    const errors = tasks.filter((task) => task.tasks).map(this.errorsOf);
    const error = errors.filter(Boolean).join("\n");
    this.watch.emit({ kind: "file", path: file.filepath, cases, error });
    // The project's own reports come after this one, and did not ask for them.
    if (this.hidesLocations) for (const task of tasks) delete task.location;
  }

  emitImports() {
    const { emit, isOwn } = this.watch;
    for (const project of this.vitest.projects) {
      const server = project.vite ?? project.server;
      for (const { moduleGraph } of Object.values(server?.environments ?? { server })) {
        for (const { file: from, importedModules } of moduleGraph?.idToModuleMap.values() ?? []) {
          const to = [...importedModules].map((each) => each.file).filter(isOwn);
          if (isOwn(from)) emit({ kind: "imports", from, to });
        }
      }
    }
  }
}

function narrow(watch, vitest) {
  const { config, specifications } = vitest;
  const list = specifications.getRelevantTestSpecifications.bind(specifications);
  specifications.getRelevantTestSpecifications = async (filters) =>
    (await list(filters)).filter(({ moduleId }) => watch.wants(moduleId));
  config.passWithNoTests = true;
  for (const each of [vitest, ...vitest.projects]) each.config.coverage.enabled = false;
  if (watch.orders.pattern) {
    const pattern = new RegExp(watch.orders.pattern);
    for (const each of [vitest.configOverride, ...vitest.projects.map((it) => it.config)]) {
      each.testNamePattern = pattern;
    }
  }
}

function attach(watch, Vitest) {
  const { start } = Vitest.prototype;
  Vitest.prototype.start = function (...options) {
    Vitest.prototype.start = start;
    const isBenchmark = this.config.mode === "benchmark";
    if (isBenchmark || !watch.join()) return start.apply(this, options);
    watch.emit({ kind: "start", runner: "vitest" });
    watch.leaveEnvironment();
    require("./lines.cjs").inRunner(watch.scratch);
    // These wait for changes, or leave out tests that a change broke.
    Object.assign(this.config, { watch: false, changed: false });
    this.reporters.unshift(new Reporter(watch, this));
    for (const { config } of [this, ...this.projects]) config.includeTaskLocation = true;
    const canNarrow = this.specifications?.getRelevantTestSpecifications;
    if (watch.narrows(!canNarrow && "this Vitest cannot leave files out")) narrow(watch, this);
    return start.apply(this, options);
  };
}

// The class is not exported, and lies in a chunk with a hash in its name. Vitest imports that
// later than this does, so the watcher is in place before anything is started.
module.exports = async (watch, installed) => {
  try {
    const folder = join(installed, "dist/chunks");
    for (const name of readdirSync(folder).filter((each) => /^cli-api\..*js$/.test(each))) {
      const exported = Object.values(await import(pathToFileURL(join(folder, name))));
      const Vitest = exported.find((each) => each?.name === "Vitest" && each.prototype?.start);
      if (Vitest) attach(watch, Vitest);
    }
  } catch {
    // A Vitest that is laid out otherwise runs unwatched.
  }
};
