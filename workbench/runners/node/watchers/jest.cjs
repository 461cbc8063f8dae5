// Adds a reporter to the config that Jest has read, and narrows its list of files.
const { createRequire } = require("node:module");

const RUNS_NO_TEST = ["listTests", "showConfig", "clearCache", "collectTests"];
// These wait for changes, or leave out tests that a change broke.
const TURNED_OFF = ["watch", "watchAll", "onlyChanged", "onlyFailures", "lastCommit"];

function narrowFiles(watch, { SearchSource }) {
  const { getTestPaths } = SearchSource.prototype;
  SearchSource.prototype.getTestPaths = async function (...options) {
    const found = await getTestPaths.apply(this, options);
    const tests = found.tests.filter(({ path }) => watch.wants(path));
    watch.hasFiles ||= tests.length > 0;
    watch.hasSearched = true;
    return { ...found, tests };
  };
  // Without a file to run, Jest exits before it makes its reporters.
  process.on("exit", () => watch.hasSearched && !watch.hasFiles && watch.emit({ kind: "end" }));
}

module.exports = (watch, jestConfig, coreFile) => {
  const { readConfigs } = jestConfig;
  let isStarted = false;
  jestConfig.readConfigs = async (argv, ...rest) => {
    if (isStarted || RUNS_NO_TEST.some((flag) => argv[flag]) || !watch.join()) {
      return readConfigs(argv, ...rest);
    }
    isStarted = true;
    watch.emit({ kind: "start", runner: "jest" });
    watch.leaveEnvironment();
    require("./lines.cjs").inRunner(watch.scratch);
    for (const flag of TURNED_OFF) argv[flag] &&= false;
    delete argv.changedSince;
    const read = await readConfigs(argv, ...rest);
    const own = { hidesLocations: !read.configs.some((each) => each.testLocationInResults) };
    const reporters = read.globalConfig.reporters ?? [["default", {}]];
    const changes = { reporters: [[require.resolve("./jest-reporter.cjs"), own], ...reporters] };
    if (watch.narrows()) {
      Object.assign(changes, { collectCoverage: false, passWithNoTests: true });
      if (watch.orders.pattern) changes.testNamePattern = watch.orders.pattern;
    }
    narrowFiles(watch, createRequire(coreFile)("@jest/core"));
    return {
      ...read,
      globalConfig: Object.freeze({ ...read.globalConfig, ...changes }),
      configs: read.configs.map((each) => Object.freeze({ ...each, testLocationInResults: true })),
    };
  };
};
