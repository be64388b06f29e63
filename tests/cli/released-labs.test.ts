// The lab modules that an earlier release's manual showed. Courses have copied them, so they must keep working unedited.
import { expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { folderWith, grade, repository } from '../support/cli.ts';
import { needPython } from '../support/needs.ts';

const labFlag = (name) => ['--lab', packagePath('fixtures/released-labs', name)];

test('the lab with new cities and a system message', async () => {
  const solution = sampleFiles('solution');
  const adapted = repository('solution', {
    'tools.ts': solution['tools.ts'].replace('Paris: 18, Tokyo: 24, Reykjavik: 6', 'Oslo: 3, Cairo: 31, Lima: 20'),
    'roundtrip-ollama.ts': solution['roundtrip-ollama.ts'].replace(
      "[{ role: 'user'",
      "[{ role: 'system', content: 'Be brief.' }, { role: 'user'",
    ),
  });
  expect((await grade(adapted, labFlag('system-message.ts'))).result.score).toBe(105);
  const { checks } = await grade(repository('solution'), labFlag('system-message.ts'));
  expect(checks['system-message'].status).not.toBe('passed');
});

test.for([
  ['split()', 10],
  ['split(" ")', 0],
])('the word-count lab, with %s', async ([method, score], context) => {
  const folder = folderWith({ 'student/words.py': `def count(text):\n    return len(text.${method})\n` });
  const { result } = await grade(folder, [...labFlag('word-count.ts'), '--python', await needPython(context)]);
  expect(result.score).toBe(score);
});
