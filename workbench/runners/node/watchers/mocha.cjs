// Listens to mocha's runner, and narrows its list of files. With `--parallel`, each worker reports
// the files that it runs, and the main process only the start and the end.
const { realpathSync } = require("node:fs");

const lines = new WeakMap();

const testsIn = (suite) => [...suite.tests, ...suite.suites.flatMap(testsIn)];
const caseOf = (test) => ({ titles: test.titlePath(), line: lines.get(test), status: "left out" });

function realPath(path) {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

// Mocha keeps no line for a test, so that is read from the stack as the test is declared.
function noteLines({ Suite }) {
  const { addTest } = Suite.prototype;
  Suite.prototype.addTest = function (test) {
    const place = String(new Error().stack).split(`${test.file}:`)[1];
    if (place) lines.set(test, parseInt(place, 10));
    return addTest.call(this, test);
  };
}

function followLoading({ emit }, suite) {
  let path;
  const tell = (kind) => path && emit({ kind, path, titles: ["(loading)"] });
  suite.on("pre-require", (context, file) => {
    path = file;
    tell("began");
  });
  suite.on("post-require", () => tell("over"));
  for (const added of ["beforeAll", "beforeEach", "afterAll", "afterEach"]) {
    suite.on(added, () => tell("root hook"));
  }
}

function followTests({ emit, describe }, runner, mocha, declared) {
  const cases = new Map(declared.map((test) => [test, caseOf(test)]));
  const files = new Map(mocha.files.map((path) => [path, { cases: [], error: "" }]));
  const fileAt = (path) => files.get(path) ?? files.set(path, { cases: [], error: "" }).get(path);
  const tell = (kind, { file: path }, titles) => path && emit({ kind, path, titles });

  function conclude(attempt, status, error) {
    const test = attempt.retriedTest?.() ?? attempt;
    const known = cases.get(test) ?? cases.set(test, caseOf(test)).get(test);
    if (known.status === "failed") return;
    Object.assign(known, { status, error });
    if (test.file) emit({ kind: "result", path: test.file, ...known, error: undefined });
  }

  runner.on("suite", (suite) => suite.parent?.root && tell("began", suite, []));
  runner.on("suite end", (suite) => suite.parent?.root && tell("over", suite, []));
  runner.on("test", (test) => tell("began", test, test.titlePath()));
  runner.on("pass", (test) => conclude(test, mocha.options.dryRun ? "left out" : "passed"));
  runner.on("pending", (test) => conclude(test, "declined"));
  runner.on("fail", (failed, error) => {
    const path = failed.file ?? failed.ctx?.currentTest?.file;
    if (failed.type === "test") conclude(failed, "failed", describe(error));
    else if (path) fileAt(path).error += `${failed.title}: ${describe(error)}\n`;
    else emit({ kind: "error", error: describe(error) });
  });
  return () => {
    for (const [test, known] of cases) if (test.file) fileAt(test.file).cases.push(known);
    for (const [path, file] of files) emit({ kind: "file", path, ...file });
  };
}

function followWorkers({ emit, describe }, runner) {
  runner.on("fail", (failed, error) => {
    // What a worker could not report itself, such as a file that does not load.
    if (!failed.type) emit({ kind: "error", error: describe(error) });
  });
  return () => {};
}

module.exports = (watch, Mocha) => {
  const { loadFilesAsync, run } = Mocha.prototype;
  const watched = new WeakSet();
  let isBusy = false;
  noteLines(Mocha);

  function begin(mocha) {
    // A test may make a Mocha of its own.
    if (isBusy || !watch.join()) return;
    isBusy = true;
    watched.add(mocha);
    const { options } = mocha;
    if (!options.parallel) watch.leaveEnvironment();
    followLoading(watch, mocha.suite);
    if (options.isWorker) return;
    watch.emit({ kind: "start", runner: "mocha" });
    if (!watch.narrows()) return;
    // Files share a process, so those that are not known to hold tests may set the others up.
    const { skip, only } = watch.orders;
    mocha.files = only?.length === 0 ? [] : mocha.files.filter((p) => !skip.includes(realPath(p)));
    options.failZero = false;
    if (watch.orders.pattern) {
      Object.assign(options, { grep: new RegExp(watch.orders.pattern), invert: false });
      delete options.fgrep;
    }
  }

  Mocha.prototype.loadFilesAsync = function (...options) {
    begin(this);
    return loadFilesAsync.apply(this, options);
  };

  Mocha.prototype.run = function (done) {
    begin(this);
    if (!watched.delete(this)) return run.call(this, done);
    const { isWorker, parallel, watch: isWatching } = this.options;
    const declared = testsIn(this.suite);
    let report;
    const runner = run.call(this, (...outcome) => {
      report();
      isBusy = false;
      watch.emitLoaded();
      if (!isWorker) watch.emit({ kind: "end", lingers: Boolean(isWatching) });
      return done?.(...outcome);
    });
    report = parallel ? followWorkers(watch, runner) : followTests(watch, runner, this, declared);
    return runner;
  };
};
