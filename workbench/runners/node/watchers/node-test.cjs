// Listens to `node --test`. Each test file's own process reports its tests, and the runner reports
// the start, the end, and what became of the files as wholes.
const { existsSync, readFileSync } = require("node:fs");
const { basename, resolve } = require("node:path");
const { Readable } = require("node:stream");
const { fileURLToPath } = require("node:url");

const hasFlag = (pattern) => process.execArgv.some((word) => pattern.test(word));
const pathOf = ({ file }) => (file?.startsWith("file:") ? fileURLToPath(file) : file);
const errorOf = ({ details: { error } }) => error?.cause ?? error;

// The stream of events is Node's own, and a further `--test-reporter` would displace the project's.
// Only the first stream is followed, since a test may call `run` itself.
function listen(onEvent) {
  const { push } = Readable.prototype;
  Readable.prototype.push = function (event, ...rest) {
    if (this.constructor?.name !== "TestsStream") return push.call(this, event, ...rest);
    Readable.prototype.push = push;
    this.push = (next) => {
      onEvent(next?.type ?? "end", next?.data);
      return push.call(this, next);
    };
    return this.push(event);
  };
}

// Gives a listener that gathers tests by file, and reports the files as the process exits.
function testGatherer({ emit, describe }, entry) {
  const files = new Map();
  const [started, dequeued] = [[], []];
  const fileAt = (path) => files.get(path) ?? files.set(path, { cases: [], error: "" }).get(path);
  const titlesIn = (stack, { nesting, name }) => [...stack.slice(0, nesting), name];
  const running = new Map();
  process.on("exit", () => {
    const unfinished = [...running.values()].pop();
    if (entry && unfinished) fileAt(entry).error += `It exited during ${unfinished.join(" > ")}.`;
    for (const [path, file] of files) emit({ kind: "file", path, ...file });
  });

  return (type, test) => {
    const path = entry ?? (test && pathOf(test));
    const place = `${test?.line}:${test?.column} ${test?.name}`;
    if (type === "test:start") started[test.nesting] = test.name;
    if (type === "test:dequeue" && path) {
      dequeued[test.nesting] = test.name;
      running.set(place, titlesIn(dequeued, test));
      emit({ kind: "began", path, titles: running.get(place) });
    }
    if (/^test:(complete|pass|fail)$/.test(type) && running.has(place)) {
      emit({ kind: "over", path, titles: running.get(place) });
      running.delete(place);
    }
    if (!path || (type !== "test:pass" && type !== "test:fail")) return;
    const error = type === "test:fail" && !test.todo ? describe(errorOf(test)) : "";
    if (test.details.type === "suite") {
      const isOwnFailure = error && test.details.error.failureType !== "subtestsFailed";
      if (isOwnFailure) fileAt(path).error += `${test.name}: ${error}\n`;
      return;
    }
    const isLeftOut = /^test name does not match|^'only' option not set/.test(test.skip);
    const skipped = isLeftOut ? "left out" : (test.skip || test.todo) && "declined";
    const status = error ? "failed" : skipped || "passed";
    const line = pathOf(test) === path ? test.line : undefined;
    const known = { titles: titlesIn(started, test), line, status };
    fileAt(path).cases.push({ ...known, error });
    emit({ kind: "result", path, ...known });
  };
}

function obstacleToNarrowing({ orders }, isOneProcess) {
  if (isOneProcess) return "`node --test` cannot leave files out without isolation";
  if (hasFlag(/-test-coverage/)) return "`node --test` may hold the run to a coverage threshold";
  const needsFlag = orders.pattern && !orders.only && !hasFlag(/^--test-name-pattern/);
  return needsFlag && "`node --test` takes a name filter only on its command line";
}

exports.inRunner = (watch) => {
  if (!watch.join()) return;
  const { emit, describe } = watch;
  emit({ kind: "start", runner: "node" });
  const isOneProcess = /-test-isolation[= ]none/.test(process.execArgv.join(" "));
  const narrows = watch.narrows(obstacleToNarrowing(watch, isOneProcess));
  if (isOneProcess) watch.leaveEnvironment();
  else process.env.WORKBENCH_TEST_FILE = narrows ? "narrowed" : "whole";
  const gather = isOneProcess && testGatherer(watch);
  const printed = new Map();
  let hasEnded = false;

  listen((type, test) => {
    const path = test && pathOf(test);
    const isFile = test?.nesting === 0 && test.name && resolve(test.name) === path;
    if (type === "test:stderr") printed.set(path, (printed.get(path) ?? "") + test.message);
    else if (type === "test:watch:drained") emit({ kind: "end", lingers: true });
    else if (type === "end") hasEnded = true;
    else if (isFile && type === "test:fail") {
      const error = printed.get(path)?.slice(-4000) ?? describe(errorOf(test));
      emit({ kind: "file", path, cases: [], error });
    } else if (isFile && type === "test:pass" && watch.wants(path)) {
      // Node counts a script that declares no test as one.
      emit({ kind: "file", path, cases: [{ titles: [basename(path)], status: "passed" }] });
    } else if (gather && !isFile) gather(type, test);
  });
  process.on("exit", () => {
    if (isOneProcess) watch.emitLoaded();
    if (hasEnded) emit({ kind: "end" });
  });
};

exports.inTestFile = (watch) => {
  const path = resolve(process.argv[1] ?? "");
  const isNarrowed = process.env.WORKBENCH_TEST_FILE === "narrowed";
  watch.leaveEnvironment();
  if (!watch.join()) return;
  if (isNarrowed && !watch.wants(path)) process.exit(0);
  if (hasFlag(/^--test-update-snapshots/)) {
    const file = `${path}.snapshot`;
    const before = existsSync(file) ? readFileSync(file, "utf8") : "";
    watch.emit({ kind: "snapshot file", path: file, before });
  }
  watch.emit({ kind: "began", path, titles: [] });
  listen(testGatherer(watch, path));
  process.on("exit", () => {
    watch.emit({ kind: "over", path, titles: [] });
    watch.emitLoaded();
  });
};
