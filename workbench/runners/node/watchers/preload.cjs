// Node loads this into every process of a watched command. It waits for a test runner to appear,
// and hands that to the watcher beside this file. `../events.py` lists what the watchers report.
const Module = require("node:module");
const { realpathSync } = require("node:fs");
const { dirname } = require("node:path");

function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return "";
  }
}

function awaitRunner(watch) {
  const main = mainScript();
  if (process.execArgv.includes("--test")) return require("./node-test.cjs").inRunner(watch);
  if (process.env.WORKBENCH_TEST_FILE) return require("./node-test.cjs").inTestFile(watch);
  if (main.endsWith("/vitest/vitest.mjs")) return require("./vitest.cjs")(watch, dirname(main));
  if (/\/mocha\/bin\/[^/]+$/.test(main)) {
    process.argv = process.argv.filter((word) => word !== "--watch" && word !== "-w");
  }

  // Jest and mocha are also started by other programs, such as react-scripts.
  const load = Module._load;
  const watched = new WeakSet();
  Module._load = function (request, parent) {
    const loaded = load.apply(this, arguments);
    const isJest = request === "jest-config" && /\/@jest\/core\//.test(parent?.filename);
    const isMocha = /(^|\/)mocha(\.c?js)?$/.test(request) && typeof loaded === "function";
    if ((isJest || (isMocha && loaded.prototype?.run)) && !watched.has(loaded)) {
      watched.add(loaded);
      if (isJest) require("./jest.cjs")(watch, loaded, parent.filename);
      else require("./mocha.cjs")(watch, loaded);
    }
    return loaded;
  };
}

if (require("node:worker_threads").isMainThread) {
  const watch = require("./watch.cjs");
  if (watch.scratch) awaitRunner(watch);
}
