import type { TestModule } from 'vitest/node';

/** Ends a run with the reason for each skip, and one plain line of totals. */
export default class Totals {
  onTestRunEnd(modules: TestModule[]) {
    const results = modules.flatMap((module) => [...module.children.allTests()]).map((test) => test.result());
    const count = (state) => results.filter((result) => result.state === state).length;
    const broken = modules.filter((module) => module.errors().length > 0).length;
    for (const note of new Set(results.map((result) => result.state === 'skipped' && result.note))) {
      if (note) console.log(`Skipped: ${note}`);
    }
    console.log(`${count('passed')} passed, ${count('failed') + broken} failed, ${count('skipped')} skipped`);
  }
}
