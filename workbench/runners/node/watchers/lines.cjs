// Notes which lines of the changed files run under Vitest and Jest, as `proof/lines.py` tells.
// Both evaluate a file through `vm`, with its source map inline, and V8 counts the blocks.
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs");
const { SourceMap, syncBuiltinESMExports } = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");
const vm = require("node:vm");

const UNSEEN = 0;
const WORKER = /\/node_modules\/(vitest|tinypool|jest-worker)\//;
const SOURCE_MAP = /\/\/# sourceMappingURL=data:[^,\n]*base64,([\w+/=]+)/g;

/** The changed files that were evaluated, by the name that V8 knows them under. */
const scripts = new Map();
let folder, wanted, session, post;
// Taking the counts resets them, so where the project measures coverage we only read along.
let isTheProjects = Boolean(process.env.NODE_V8_COVERAGE);

const pathOf = (name) => (name.startsWith("file:") ? fileURLToPath(name) : name);
const note = (position, lines) => appendFileSync(`${folder}/ran`, `${[position, ...lines].join(" ")}\n`);

/** Calls `before` with the arguments of each call. A fault of ours must not fail a test. */
function precede(owner, name, before) {
  const told = (options) => {
    try {
      before(options);
    } catch {}
    return options;
  };
  owner[name] &&= new Proxy(owner[name], {
    apply: (target, self, options) => Reflect.apply(target, self, told(options)),
    construct: (target, options, kind) => Reflect.construct(target, told(options), kind),
  });
}

/** The offset of each word of the code, with the line of the source that it came from. */
function originsOf(code, source) {
  const inline = [...code.matchAll(SOURCE_MAP)].at(-1);
  const map = inline && new SourceMap(JSON.parse(Buffer.from(inline[1], "base64").toString()));
  if (!map && !code.includes(source.replace(/^\uFEFF?(#!.*)?/, ""))) return [];
  const origins = [];
  let start = 0;
  for (const [row, text] of code.slice(0, inline?.index).split("\n").entries()) {
    for (const { index } of text.matchAll(/[\w$]+/g)) {
      const entry = map ? map.findEntry(row, index) : { generatedLine: row, originalLine: row };
      // The runner's wrapper shifts the first line, so all of that is taken as run.
      if (entry.generatedLine === row) origins.push([row && start + index, entry.originalLine + 1]);
    }
    start += text.length + 1;
  }
  return origins;
}

function evaluates([code, ...rest]) {
  const name = pathOf(rest.at(-1)?.filename ?? rest.at(-1)?.identifier ?? "");
  const position = wanted.indexOf(name.split("?")[0]);
  if (position < 0) return;
  if (!session && !isTheProjects) {
    session = new (require("node:inspector").Session)();
    session.connect();
    post.call(session, "Profiler.enable");
    post.call(session, "Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }
  const known = scripts.get(name);
  if (known?.code === code) return;
  const source = readFileSync(wanted[position], "utf8");
  const origins = originsOf(code, source);
  if (known || !origins.length) note(position, [UNSEEN]);
  scripts.set(name, { code, position, origins, lineCount: source.split("\n").length });
}

function read(error, answer) {
  for (const { url, functions } of answer?.result ?? []) {
    const script = url.includes("/node_modules/") ? null : scripts.get(pathOf(url));
    if (!script) continue;
    const hasRun = new Uint8Array(script.code.length).fill(1, 0, 1);
    const size = (range) => range.endOffset - range.startOffset;
    const ranges = functions.flatMap((each) => each.ranges).sort((a, b) => size(b) - size(a));
    for (const each of ranges) hasRun.fill(each.count ? 1 : 0, each.startOffset, each.endOffset);
    // A line that left no code behind, such as a type, is not one that failed to run.
    const idle = new Set(script.origins.map(([, line]) => line));
    for (const [offset, line] of script.origins) if (hasRun[offset]) idle.delete(line);
    const lines = Array.from({ length: script.lineCount }, (_, row) => row + 1);
    if (script.origins.length) note(script.position, lines.filter((line) => !idle.has(line)));
  }
}

/** Called when a test file has ended. */
function take() {
  if (!session || isTheProjects) return;
  post.call(session, "Profiler.takePreciseCoverage", read);
  // V8 keeps alive all that it counts, which under Jest is every file's own copy of the modules.
  const heap = require("node:v8").getHeapStatistics();
  if (process.env.JEST_WORKER_ID && heap.used_heap_size > heap.heap_size_limit / 4) {
    post.call(session, "Profiler.stopPreciseCoverage");
    session = session.disconnect();
  }
}

/** A child is not watched, so the scripts that it is given are noted. */
function startsChild([command, ...rest]) {
  const words = [command, ...`${command}`.split(/[\s"']+/), ...(rest.find(Array.isArray) ?? [])];
  const cwd = pathOf(`${rest.find((each) => each?.cwd)?.cwd ?? "."}`);
  const scripts = words.map((word) => resolve(cwd, pathOf(`${word}`))).filter(existsSync);
  appendFileSync(`${folder}/started`, scripts.map((path) => `${path}\n`).join(""));
}

function start(lines) {
  folder = lines;
  wanted = JSON.parse(readFileSync(`${folder}/wanted.json`, "utf8"));
  if (!process.features.inspector) return;
  const { prototype } = require("node:inspector").Session;
  post = prototype.post;
  precede(prototype, "post", (options) => {
    isTheProjects ||= options[0] === "Profiler.startPreciseCoverage";
    if (options[0] !== "Profiler.takePreciseCoverage") return;
    const answer = options.pop();
    options.push((...given) => (read(...given), answer(...given)));
  });
  for (const name of ["runInThisContext", "runInContext", "compileFunction", "Script", "SourceTextModule"]) {
    precede(vm, name, evaluates);
  }
  for (const name of ["fork", "spawn", "spawnSync", "execFile", "execFileSync", "execSync"]) {
    precede(require("node:child_process"), name, startsChild);
  }
}

/** A worker may be killed as soon as it has answered for a test file. */
function inWorker(lines) {
  process.execArgv.splice(process.execArgv.indexOf(`--require=${lines}/worker.cjs`), 1);
  start(lines);
  const sends = ([message]) => {
    const isAnswer = Array.isArray(message) ? message[0] === 0 : "taskId" in message;
    if (isAnswer || message.type === "testfileFinished") take();
  };
  precede(process, "send", sends);
  precede(threads.MessagePort.prototype, "postMessage", sends);
  syncBuiltinESMExports();
}

function inRunner(scratch) {
  const lines = `${scratch}/lines`;
  if (!existsSync(lines)) return;
  const [self, own] = [__filename, lines].map((each) => JSON.stringify(each));
  // Another runner of the same command may be loading this file just now.
  if (!existsSync(`${lines}/worker.cjs`)) writeFileSync(`${lines}/worker.cjs`, `require(${self}).inWorker(${own});`);
  const startsWorker = (usual) => (options) => {
    if (!WORKER.test(options[0]) || options.length < 2) return;
    const given = options.pop();
    const execArgv = [...(given.execArgv ?? usual), `--require=${lines}/worker.cjs`];
    options.push({ ...given, execArgv });
  };
  precede(require("node:child_process"), "fork", startsWorker(process.execArgv));
  precede(threads, "Worker", startsWorker([]));
  start(lines);
  syncBuiltinESMExports();
}

module.exports = { inRunner, inWorker, take };
