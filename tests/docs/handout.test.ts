import { expect, test } from 'vitest';
import { RUBRIC } from '../../checks/rubric.ts';
import { filesIn } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { read } from '../support/cli.ts';
import { gradeFiles } from '../support/samples.ts';

const handout = read(packagePath('docs/lab.md'));

/** A step's code, and what the handout says that the next grading shows. */
function step(number) {
  const text = handout.slice(handout.indexOf(`<!-- step-${number} -->`));
  const [, claim, score] = /`npm run grade`[.:] (.*?)pass(?:es)?: `Score: (\d+) of 100`/s.exec(text);
  return { code: /```ts\n(.*?)```/s.exec(text)[1], earns: claim.match(/(?<=`)[a-z-]+(?=`)/g), score: Number(score) };
}

test("each step's code earns the checks that the handout says it does", async () => {
  const files = filesIn(packagePath('student'));
  const earned = [];
  async function expectEarned({ earns, score }) {
    earned.push(...earns);
    const { result } = await gradeFiles(files);
    const passed = result.checks.filter(({ status }) => status === 'passed').map(({ id }) => id);
    expect([result.score, passed.sort()]).toEqual([score, earned.sort()]);
  }

  files['tools.ts'] =
    files['tools.ts'].replace(
      /^export (function getWeather.*?^}|const WEATHER_SCHEMA.*?^};|const REGISTRY.*?;)$/gms,
      '',
    ) + step(1).code;
  await expectEarned(step(1));

  files['roundtrip-ollama.ts'] = step(2).code;
  await expectEarned(step(2));

  const filled = step(3)
    .code.replace('____', 'REGISTRY[call.function.name](JSON.parse(call.function.arguments))')
    .replace('____', "{ role: 'tool', tool_call_id: call.id, content: JSON.stringify(result) }");
  files['roundtrip-ollama.ts'] = step(2).code.replace(/.*Step 3 replaces this line.*/, () => filled);
  await expectEarned(step(3));
});

test('the handout names every check that has points', () => {
  expect(RUBRIC.filter(({ id, points }) => points > 0 && !handout.includes(`\`${id}\``))).toEqual([]);
});
