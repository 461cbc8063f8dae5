// A process's link to the run that watches it: its orders, and the file for its events.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { basename, delimiter, dirname, join } = require("node:path");
const { inspect, stripVTControlCharacters } = require("node:util");

const { stringify } = JSON;
const isShims = (folder) => /\/workbench-watch-[^/]+\/bin$/.test(folder);
const onPath = () => (process.env.PATH ?? "").split(delimiter);
const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));
const stemOf = (path) => basename(path).replace(/\.\w+$/, "");
const holds = (folder, path) => `${path}/`.startsWith(`${folder}/`);

const shims = onPath().find(isShims);
const scratch = process.env.WORKBENCH_WATCH ?? (shims && dirname(shims));
const startFolder = scratch && process.cwd();
let events;

function ownProject() {
  const projects = readJson(scratch, "projects.json").filter(({ family }) => family === "node");
  const around = projects.filter(({ root }) => holds(root, startFolder));
  around.sort((one, other) => other.root.length - one.root.length);
  return around[0] ?? projects.find(({ root }) => holds(startFolder, root));
}

// Vitest and chai abridge the values in a message, so that unlike failures would read alike.
function valuesBeyond(message, error) {
  const { actual, expected, diff, showDiff } = error ?? {};
  if (!(diff || showDiff) || error.code === "ERR_ASSERTION") return [];
  const isSaid = (value) => Object(value) !== value && message.includes(String(value));
  if (isSaid(actual) && isSaid(expected)) return [];
  if (diff) return stripVTControlCharacters(String(diff)).match(/^[-+] .*/gm) ?? [];
  const shown = (value) => inspect(value, { depth: 8, breakLength: Infinity, compact: true });
  return [`actual: ${shown(actual)}`, `expected: ${shown(expected)}`];
}

const watch = {
  scratch,
  orders: {},

  /** Finds this process's orders. False where its project is not watched. */
  join() {
    if (events !== undefined) return true;
    try {
      const { folder } = ownProject();
      watch.orders = readJson(folder, "orders.json");
      events = openSync(join(folder, `${process.pid}-${process.hrtime.bigint()}.jsonl`), "a");
      return true;
    } catch {
      watch.leaveEnvironment();
      return false;
    }
  },

  emit(event) {
    try {
      writeSync(events, `${stringify(event)}\n`);
    } catch {
      // A lost event shows as a run without an end, and must not fail a test.
    }
  },

  /** Keeps the processes that tests start from being watched. */
  leaveEnvironment() {
    const { env } = process;
    const own = `--require ${stringify(join(__dirname, "preload.cjs"))}`;
    const others = (env.NODE_OPTIONS ?? "").replaceAll(own, "").trim();
    if (others) env.NODE_OPTIONS = others;
    else delete env.NODE_OPTIONS;
    env.PATH = onPath().filter((folder) => !isShims(folder)).join(delimiter);
    delete env.WORKBENCH_WATCH;
    delete env.WORKBENCH_TEST_FILE;
  },

  /** Whether tests are to be left out. With an `obstacle` the orders are dropped instead. */
  narrows(obstacle) {
    const { skip, only, pattern } = watch.orders;
    if (!skip?.length && !only && !pattern) return false;
    if (process.env.NYC_CONFIG || process.env.NODE_V8_COVERAGE) {
      obstacle ||= "a coverage tool around the runner may hold the run to a threshold";
    }
    watch.emit(obstacle ? { kind: "widened", reason: obstacle } : { kind: "narrowed" });
    if (obstacle) watch.orders = {};
    return !obstacle;
  },

  /** A test that is compiled first runs from another folder, so `only` goes by its name. */
  wants(path) {
    const { skip = [], only } = watch.orders;
    return !skip.includes(path) && (!only || only.some((each) => stemOf(each) === stemOf(path)));
  },

  isOwn: (path) => Boolean(path?.startsWith("/")) && !path.includes("/node_modules/"),

  /** An error's message and the values that it compared, followed by its frames. */
  describe(error) {
    const [stack, message] = [String(error?.stack ?? ""), String(error?.message ?? error)];
    // A type error has its place in `stacks` alone.
    const places = stack ? [] : (error?.stacks ?? []);
    const frames = places.map((at) => `\n  at ${at.file}:${at.line}:${at.column}`).join("");
    const whole = stack.includes(message) ? stack : `${message}\n${stack}${frames}`;
    return whole.replace(message, () => [message, ...valuesBeyond(message, error)].join("\n"));
  },

  /** Reports every script of the project that Node has loaded, as a module or by `require`. */
  emitLoaded() {
    const paths = new Set(Object.keys(require.cache));
    try {
      const session = new (require("node:inspector").Session)();
      session.connect();
      session.on("Debugger.scriptParsed", ({ params: { url } }) => {
        if (url.startsWith("file:")) paths.add(require("node:url").fileURLToPath(url));
      });
      session.post("Debugger.enable");
      session.disconnect();
    } catch {
      // Node may be built without an inspector.
    }
    watch.emit({ kind: "loaded", paths: [...paths].filter(watch.isOwn) });
  },
};

module.exports = watch;
