// Tells workbench of each result as it comes, of what a failing file printed, and of the files that
// each import leads to.
const { appendFileSync } = require("node:fs");

const file = `${process.env.WORKBENCH_EVENTS}/events.jsonl`;
const emit = (event) => appendFileSync(file, `${JSON.stringify(event)}\n`);
const isOwn = (path) => path?.startsWith("/") && !path.includes("/node_modules/");

// Tests that run in Jest's own process see its arguments, and a command-line program under test
// would parse those that workbench added. They start here.
const added = process.argv.lastIndexOf("--reporters=default");
if (added > 0) process.argv.length = added;

function resolve(resolver, from, name) {
  const options = { conditions: ["require", "default", "node"] };
  try {
    const mapped = resolver.resolveStubModuleName(from, name, options);
    return mapped || resolver.resolveModule(from, name, options);
  } catch {
    return null;
  }
}

module.exports = class {
  visited = new Map();

  emitImports(context, starts) {
    const visited = this.visited.get(context) ?? new Set();
    this.visited.set(context, visited);
    for (const from of starts) {
      if (visited.has(from)) continue;
      visited.add(from);
      const names = context.hasteFS.getDependencies(from) ?? [];
      const to = names.map((name) => resolve(context.resolver, from, name)).filter(isOwn);
      emit({ from, to });
      starts.push(...to);
    }
  }

  onTestCaseResult({ path }, { ancestorTitles, title, location, status }) {
    emit({ path, name: [...ancestorTitles, title].join(" > "), line: location?.line, status });
  }

  onTestFileResult({ path, context }, result) {
    const { setupFiles, setupFilesAfterEnv } = context.config;
    this.emitImports(context, [path, ...setupFiles, ...setupFilesAfterEnv].filter(isOwn));
    for (const { message } of result.numFailingTests ? (result.console ?? []).slice(-10) : []) {
      emit({ path, name: "", printed: `${message.slice(-2000)}\n` });
    }
  }
};
