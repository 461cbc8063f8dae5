// Tells workbench of each result as it comes, and of errors that Vitest's JSON report omits.
import { appendFileSync } from "node:fs";

const file = `${process.env.WORKBENCH_EVENTS}/events.jsonl`;
const emit = (event) => appendFileSync(file, `${JSON.stringify(event)}\n`);

export default class {
  onTestCaseResult(test) {
    const line = test.location?.line;
    emit({ path: test.module.moduleId, name: test.fullName, line, status: test.result().state });
  }

  onTestRunEnd(modules, errors) {
    for (const error of errors) emit({ error: error.stack ?? error.message ?? String(error) });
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
