// Tells workbench of each result as it comes, of errors that Vitest's JSON report omits, and of
// the files that each import led to.
import { appendFileSync } from "node:fs";

const file = `${process.env.WORKBENCH_EVENTS}/events.jsonl`;
const emit = (event) => appendFileSync(file, `${JSON.stringify(event)}\n`);
const isOwn = (path) => path?.startsWith("/") && !path.includes("/node_modules/");

export default class {
  onTestCaseResult(test) {
    const line = test.location?.line;
    emit({ path: test.module.moduleId, name: test.fullName, line, status: test.result().state });
  }

  onTestRunEnd(modules, errors) {
    for (const error of errors) {
      // A type error has its place in `stacks` alone.
      const frames = (error.stacks ?? []).map((at) => `\n  at ${at.file}:${at.line}:${at.column}`);
      emit({ error: error.stack || `${error.message ?? error}${frames.join("")}` });
    }
    for (const { vite } of this.vitest.projects) {
      for (const { moduleGraph } of Object.values(vite?.environments ?? { vite })) {
        for (const { file: from, importedModules } of moduleGraph?.idToModuleMap.values() ?? []) {
          const to = [...importedModules].map((each) => each.file).filter(isOwn);
          if (isOwn(from)) emit({ from, to });
        }
      }
    }
  }

  onUserConsoleLog({ taskId, content }) {
    const test = this.vitest.state.getReportedEntity(this.vitest.state.idMap.get(taskId) ?? {});
    if (test?.type === "test") {
      emit({ path: test.module.moduleId, name: test.fullName, printed: content.slice(-2000) });
    }
  }

  onInit(vitest) {
    this.vitest = vitest;
  }
}
