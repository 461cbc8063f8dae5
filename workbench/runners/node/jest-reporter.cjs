// Tells workbench of each result as it comes, and of what a failing file printed.
const { appendFileSync } = require("node:fs");

const file = `${process.env.WORKBENCH_EVENTS}/events.jsonl`;
const emit = (event) => appendFileSync(file, `${JSON.stringify(event)}\n`);

module.exports = class {
  onTestCaseResult({ path }, { ancestorTitles, title, location, status }) {
    emit({ path, name: [...ancestorTitles, title].join(" > "), line: location?.line, status });
  }

  onTestFileResult({ path }, result) {
    for (const { message } of result.numFailingTests ? (result.console ?? []).slice(-10) : []) {
      emit({ path, name: "", printed: `${message.slice(-2000)}\n` });
    }
  }
};
