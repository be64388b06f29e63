import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAssignmentUrl } from '../../graders/class/publish/assignment-url.ts';
import { mockCanvas, TOKEN } from '../support/canvas.ts';
import { good, gradeWithSheets, publish, withDownload, wrongId, zipOf } from '../support/class.ts';
import { read, toolgrade } from '../support/cli.ts';

const [GOOD, WRONG] = [zipOf(good), zipOf(wrongId)];
const THREE = { 'a_11_91_lab.zip': GOOD, 'b_12_92_lab.zip': WRONG, 'c_13_93_lab.zip': WRONG };
const handedIn = (user, more) => ({ attachments: [{ id: 80 + user }], ...more });
const UNGRADED = { 11: handedIn(11), 12: handedIn(12), 13: handedIn(13) };
const POSTED = { 11: [20, 1], 12: [17, 1], 13: [17, 1] };
const graded = (score) => ({ score, entered_score: score });

async function regrade(cwd, sheets = {}) {
  await gradeWithSheets(cwd, sheets);
  return cwd;
}
const gradedClass = (download = THREE, sheets = {}) => regrade(withDownload(download), sheets);

const writesTo = ({ requests }) => requests.filter(({ method }) => method !== 'GET');

test('it shows what would change, posts only with --yes, and posts nothing twice', async () => {
  const [cwd, canvas] = [
    await gradedClass({ ...THREE, 'd_14_94_lab.rar': '', 'e_15_95_lab.zip': GOOD }),
    await mockCanvas(UNGRADED),
  ];
  const command = (...flags) => toolgrade(['publish', canvas.url, ...flags], { cwd, env: { CANVAS_TOKEN: TOKEN } });
  const preview = await command();
  expect(preview.stdout).toContain('13 (Learner 13): no grade → 17, with a comment and the report');
  expect(preview.stdout).toMatch(/Not matched.*\n {2}15\nNo score to post:\n {2}14 \(unreadable\)\n/);
  expect(preview.stdout).toMatch(/Nothing was posted/);
  expect([preview.exitCode, writesTo(canvas)]).toEqual([0, []]);

  const posted = await command('--yes');
  expect([posted.exitCode, canvas.state()]).toEqual([0, POSTED]);
  expect(canvas.submissions[12].submission_comments).toMatchObject([
    {
      comment: expect.stringMatching(/^Score 85 of 100, bonus 12 of 20\./),
      attempt: '1',
      attachments: [{ name: 'report.html', text: read(cwd, 'reports/class/students/12/report.html') }],
    },
  ]);

  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = [posted.stdout, posted.stderr, ...files.map(({ parentPath, name }) => read(parentPath, name))];
  expect(everything.join()).not.toContain(TOKEN);
  expect(canvas.requests.filter(({ server }) => server === 'store').map(({ token }) => token)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);

  // Another assistant's folder knows nothing of this one's: Canvas's comments are the record.
  const writes = writesTo(canvas).length;
  expect((await publish(await gradedClass(), canvas)).stdout).toContain('3 already posted');
  expect(writesTo(canvas)).toHaveLength(writes);
});

test('excused and hand-given grades are kept, and --overwrite replaces only the latter', async () => {
  const canvas = await mockCanvas({
    11: handedIn(11, { excused: true }),
    12: handedIn(12, graded(19)),
    13: handedIn(13, graded(17)),
  });
  const cwd = await gradedClass();
  expect((await publish(cwd, canvas)).stdout).toMatch(/11 .*: excused\n.*12 .*: 19 was given by hand/);
  expect(canvas.state()).toEqual({ 11: [null, 0], 12: [19, 0], 13: [17, 1] });
  await publish(cwd, canvas, { yes: true, overwrite: true });
  expect([canvas.state(), canvas.submissions[11].excused]).toEqual([{ ...POSTED, 11: [null, 0] }, true]);
});

test("a regrade replaces toolgrade's own grade, late deduction or not, and none that was changed or removed by hand", async () => {
  const [cwd, canvas] = [await gradedClass(), await mockCanvas(UNGRADED, { upload: 'created' })];
  await publish(cwd, canvas);
  Object.assign(canvas.submissions[11], graded(null));
  Object.assign(canvas.submissions[12], { score: 15 });
  Object.assign(canvas.submissions[13], graded(16));
  await publish(await gradedClass(THREE, { overrides: 'id,score\n11,90\n12,90\n13,90\n' }), canvas);
  expect(canvas.state()).toEqual({ 11: [null, 1], 12: [18, 2], 13: [16, 1] });
});

test("a grade that went in by gradebook.csv is toolgrade's own, and a learner's comment proves nothing", async () => {
  const cwd = await gradedClass(THREE, { gradebook: 'Student,ID,Tool use\nPoints Possible,,20\nB,12,\n' });
  const forged = [{ author_id: 13, comment: 'Score 50 of 100. (toolgrade 0123456789)' }];
  const canvas = await mockCanvas({
    12: handedIn(12, graded(17)),
    13: handedIn(13, { ...graded(10), submission_comments: forged }),
  });
  await publish(await regrade(cwd, { overrides: 'id,score\n12,90\n' }), canvas);
  expect(canvas.state()).toEqual({ 12: [18, 1], 13: [10, 1] });
});

test('a grade that someone gives while it runs is kept', async () => {
  function trouble(request) {
    if (request === 'PUT /submissions/11') Object.assign(canvas.submissions[13], graded(5));
  }
  const canvas = await mockCanvas(UNGRADED, { trouble });
  expect((await publish(await gradedClass(), canvas)).stdout).toMatch(/in the meantime.*\n.*13/);
  expect(canvas.state()).toEqual({ ...POSTED, 13: [5, 0] });
});

test('it waits when throttled, and a 500 before or after the change posts nothing twice', async () => {
  const once = {
    'GET /submissions': () => ({ status: 429, headers: { 'retry-after': '0' } }),
    'POST /submissions/11/comments/files': () => ({ status: 403, body: '403 Forbidden (Rate Limit Exceeded)' }),
    'PUT /submissions/12': () => ({ status: 500 }),
    'PUT /submissions/13': (carryOut) => ({ ...carryOut(), status: 500 }),
  };
  function trouble(request, carryOut) {
    const reply = once[request]?.(carryOut);
    delete once[request];
    return reply;
  }
  const canvas = await mockCanvas(UNGRADED, { trouble });
  const { exitCode, stderr } = await publish(await gradedClass(), canvas);
  expect([exitCode, canvas.state(), once]).toEqual([0, POSTED, {}]);
  expect(stderr).toMatch(/throttling; waiting 0 s.*throttling; waiting 1 s/s);
});

test('a learner who keeps failing is named, costs the others nothing, and is posted on the next run', async () => {
  let isBroken = true;
  const failure = { status: 500, body: { errors: [{ message: `Failed for ${TOKEN}` }] } };
  const canvas = await mockCanvas(UNGRADED, {
    trouble: (request) => (isBroken && request === 'PUT /submissions/12' ? failure : undefined),
  });
  const cwd = await gradedClass();
  const { exitCode, stdout } = await publish(cwd, canvas);
  expect([exitCode, canvas.state()]).toEqual([2, { ...POSTED, 12: [null, 0] }]);
  expect(stdout).toMatch(/Failed:\n {2}12 .*answered 500: Failed for \[token\]\nPosted 2 of 3/);
  isBroken = false;
  expect([(await publish(cwd, canvas)).exitCode, canvas.state()]).toEqual([0, POSTED]);
});

test.for([
  ['a next page', (store) => ({ body: [], headers: { link: `<http://${store}/page>; rel="next"` } })],
  ['a redirect', (store) => ({ status: 302, headers: { location: `http://${store}/page` } })],
])('%s on another server is not followed', async ([, reply]) => {
  const canvas = await mockCanvas(UNGRADED, {
    trouble: (request) => (request === 'GET /submissions' ? reply(canvas.store) : undefined),
  });
  const { exitCode, stderr } = await publish(await gradedClass(), canvas);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(canvas.store)]);
  expect(canvas.requests.filter(({ server }) => server === 'store')).toEqual([]);
});

test('anonymous work finds its owner by its attachment, and work handed in since the download is left to regrade', async () => {
  const cwd = await gradedClass({ 'anon_aB3xZ_91_lab.zip': WRONG, 'b_12_92_lab.zip': GOOD });
  const canvas = await mockCanvas({ 11: { attachments: [{ id: 91 }] }, 12: { attachments: [{ id: 99 }] } });
  const { stdout } = await publish(cwd, canvas);
  expect(stdout).toMatch(/12 .*not in the download/);
  expect(canvas.state()).toEqual({ 11: [17, 1], 12: [null, 0] });
});

test('work from elsewhere is matched by login, and a grading scheme gets a percentage', async () => {
  const assignment = { grading_type: 'letter_grade', points_possible: 7 };
  const canvas = await mockCanvas({ 11: { user: { name: 'Learner One', login_id: 'learner-01' } } }, { assignment });
  const cwd = await gradedClass({ 'learner-01.zip': WRONG });
  await publish(cwd, canvas);
  expect(canvas.submissions[11].score).toBeCloseTo(5.95);
  expect((await publish(cwd, canvas)).stdout).toContain('1 already posted');
});

test('where Canvas grades a group as one, it is posted only if its members agree', async () => {
  const groups = { 11: 1, 12: 1, 13: 2, 14: 2 };
  const learners = Object.fromEntries(
    Object.entries(groups).map(([user, id]) => [user, handedIn(9 + 2 * id, { group: { id } })]),
  );
  const canvas = await mockCanvas(learners, { assignment: { group_category_id: 5 } });
  const sheets = { roster: 'id,group\n11,A\n12,A\n13,B\n14,B\n', overrides: 'id,points\n14,-10\n' };
  const { stdout } = await publish(
    await gradedClass({ 'a_11_91_lab.zip': GOOD, 'c_13_93_lab.zip': WRONG }, sheets),
    canvas,
  );
  expect([canvas.state(), stdout]).toEqual([
    { 11: [20, 1], 12: [20, 1], 13: [null, 0], 14: [null, 0] },
    expect.stringContaining('its members differ'),
  ]);
});

test.for([
  [{ token: '' }, 'Set CANVAS_TOKEN'],
  [{ token: 'two words' }, 'CANVAS_TOKEN contains a space'],
  [{ token: 'another' }, 'does not accept CANVAS_TOKEN'],
  [{ address: (url) => url.replace(/\/assignments.*/, '') }, "not an assignment's address"],
  [{ address: (url) => url.replace('http:', 'ftp:') }, 'only over https'],
  [{ address: (url) => `${url}0` }, 'answered 404: The specified resource does not exist'],
  [{ out: 'elsewhere' }, 'holds no finished grading'],
  [{ assignment: { grading_type: 'pass_fail' } }, 'takes no points'],
  [{ assignment: { points_possible: 0 } }, 'takes no points'],
  [{ assignment: { moderated_grading: true, grades_published: false } }, 'is moderated'],
])(
  'what cannot be published is refused with the cause (%#)',
  async ([{ token, address = String, assignment, ...flags }, cause]) => {
    const canvas = await mockCanvas(UNGRADED, { assignment });
    const { exitCode, stderr } = await publish(
      await gradedClass(),
      { url: address(canvas.url) },
      { yes: true, ...flags },
      token,
    );
    expect([exitCode, stderr, writesTo(canvas)]).toEqual([2, expect.stringContaining(cause), []]);
  },
);

test.for(['http://canvas.example.edu', 'http://127.0.0.1.example.edu'])('%s is no address for a token', (origin) => {
  expect(() => parseAssignmentUrl(`${origin}/courses/3/assignments/8`)).toThrow('only over https');
});

test("SpeedGrader's address names the assignment too", () => {
  const address = parseAssignmentUrl(
    'https://canvas.example.edu/courses/3/gradebook/speed_grader?assignment_id=8&student_id=11',
  );
  expect(address).toEqual({ origin: 'https://canvas.example.edu', course: '3', assignment: '8' });
});
