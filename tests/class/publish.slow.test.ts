import { expect, test } from 'vitest';
import { mockCanvas, TOKEN } from '../support/canvas.ts';
import { gradeClass, wrongId, zipOf } from '../support/class.ts';
import { folderWith, toolgrade } from '../support/cli.ts';

const USERS = [11, 12, 13, 14, 15];
const forEachUser = (entry) => Object.fromEntries(USERS.map(entry));

test.for([
  ['once Canvas has taken a grade', 'PUT /submissions/13', true],
  ['between a report and its comment', 'PUT /submissions/13', false],
  ['during an upload', 'POST /submissions/13/comments/files', true],
])('killed %s and run again, it posts each grade and comment once', async ([, fatal, takesEffect]) => {
  const cwd = folderWith(forEachUser((user) => [`download/a_${user}_9${user}_lab.zip`, zipOf(wrongId)]));
  await gradeClass(cwd);
  let first: ReturnType<typeof toolgrade>;
  async function trouble(request, carryOut) {
    if (request !== fatal || first.killed) return undefined;
    if (takesEffect) carryOut();
    first.kill('SIGKILL');
    await first;
    return { status: 502 };
  }
  const canvas = await mockCanvas(
    forEachUser((user) => [user, { attachments: [{ id: `9${user}` }] }]),
    { trouble },
  );
  const publish = () => toolgrade(['publish', canvas.url, '--yes'], { cwd, env: { CANVAS_TOKEN: TOKEN } });
  first = publish();
  expect((await first).signal).toBe('SIGKILL');
  expect(canvas.state()).toMatchObject({ 12: [17, 1], 14: [null, 0] });
  expect([(await publish()).exitCode, canvas.state()]).toEqual([0, forEachUser((user) => [user, [17, 1]])]);
});
