// Reports Jest's results, what a failing file printed, and the files that each import leads to.
const { readFileSync } = require("node:fs");
const { emit, isOwn } = require("./watch.cjs");

const IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g;

function resolve(resolver, from, name) {
  const options = { conditions: ["require", "default", "node"] };
  try {
    const mapped = resolver.resolveStubModuleName(from, name, options);
    return mapped || resolver.resolveModule(from, name, options);
  } catch {
    return null;
  }
}

// Jest knows the imports only of the files below its roots, and so not of a sibling package.
function namesImportedBy(path, { hasteFS }) {
  try {
    const written = () => [...readFileSync(path, "utf8").matchAll(IMPORT)].map((found) => found[1]);
    return hasteFS.getDependencies(path) ?? written();
  } catch {
    return [];
  }
}

const titlesOf = ({ ancestorTitles, title }) => [...ancestorTitles, title];

function caseOf(result) {
  const { location, status, failureMessages } = result;
  const error = failureMessages.join("\n");
  return { titles: titlesOf(result), line: location?.line, status, error };
}

module.exports = class {
  visited = new Map();

  constructor(globalConfig, { hidesLocations }) {
    this.hidesLocations = hidesLocations;
  }

  emitImports(context, starts) {
    const visited = this.visited.get(context) ?? new Set();
    this.visited.set(context, visited);
    for (const from of starts) {
      if (visited.has(from)) continue;
      visited.add(from);
      const names = namesImportedBy(from, context);
      const to = names.map((name) => resolve(context.resolver, from, name)).filter(isOwn);
      emit({ kind: "imports", from, to });
      starts.push(...to);
    }
  }

  onTestFileStart({ path }) {
    emit({ kind: "began", path, titles: [] });
  }

  onTestCaseStart({ path }, test) {
    emit({ kind: "began", path, titles: titlesOf(test) });
  }

  onTestCaseResult({ path }, result) {
    emit({ kind: "result", path, ...caseOf(result), error: undefined });
  }

  onTestFileResult({ path, context }, result) {
    require("./lines.cjs").take();
    const { setupFiles, setupFilesAfterEnv } = context.config;
    this.emitImports(context, [path, ...setupFiles, ...setupFilesAfterEnv].filter(isOwn));
    for (const { message } of result.numFailingTests ? (result.console ?? []).slice(-10) : []) {
      emit({ kind: "printed", path, titles: [], text: `${message.slice(-2000)}\n` });
    }
    const error = result.testExecError && (result.failureMessage || "The file failed.");
    emit({ kind: "file", path, cases: result.testResults.map(caseOf), error: error || "" });
    // The project's own reports come after this one, and did not ask for them.
    if (this.hidesLocations) for (const each of result.testResults) each.location = null;
  }

  onRunComplete(contexts, { snapshot, runExecError }) {
    if (runExecError) emit({ kind: "error", error: runExecError.stack || runExecError.message });
    emit({ kind: "snapshots", written: snapshot.added + snapshot.updated });
    emit({ kind: "end" });
  }
};
