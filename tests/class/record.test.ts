// Plays random terms against `class`, and against a small model of "How grades are held" in docs/class-reference.md.
// TOOLGRADE_TEST_TERMS sets how many terms are played.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { good, gradeClass, wrongId } from '../support/class.ts';
import { folderWith, read, under } from '../support/cli.ts';

const another = (files) => ({ ...files, 'tools.ts': `${files['tools.ts']}// Another version.\n` });
/** Wrong work loses the check tool-result, and no other required one. */
const WORK = { right: good, rightAgain: another(good), wrong: wrongId, wrongAgain: another(wrongId) };
const SECTIONS = { 'learner-01': 'Monday', 'learner-02': 'Monday and Lecture', 'learner-03': 'Thursday' };
const IDS = Object.keys(SECTIONS);
/** Each has what tool-result is worth, and full marks. */
const POINTS = [
  { settings: {}, check: 15, score: 100 },
  { settings: { 'tool-result': 20, 'token-delta': 5 }, check: 20, score: 100 },
  { settings: { 'tool-result': 25 }, check: 25, score: 110 },
];
const OWN_MARKS = [
  { score: 70 },
  { score: '50%' },
  { score: 'EX' },
  { check: 'tool-result', points: 5 },
  { check: 'tool-result', points: '40%' },
  { points: -5 },
  { scale: '50%' },
];
const RULES = [
  { section: 'Monday', points: 2 },
  { section: 'Lecture', score: 60 },
  { mistake: 'call-id-mismatch', check: 'tool-result', points: 10 },
  { mistake: 'call-id-mismatch', check: 'all', points: '20%' },
];
const COLUMNS = ['id', 'section', 'mistake', 'check', 'points', 'score', 'scale', 'reason'];

const kindOf = (row) => (row.check ? 'check' : row.score ? 'score' : row.scale ? 'scale' : 'adjustment');
const pointsOf = (amount, whole) => (/%/.test(amount) ? (Number.parseFloat(amount) * whole) / 100 : amount);

/** What `class` must say of one learner: a score, "excused", or no score while they are held. */
function expectedGrade(learner, { rules, points }) {
  const { id, own, latest, fix } = learner;
  const work = fix ?? (learner.isInDownload ? learner.download : undefined);
  const isWrong = work?.startsWith('wrong');
  const selected = Object.values(rules).filter((rule) =>
    rule.mistake ? isWrong : SECTIONS[id].includes(rule.section),
  );
  const ofKind = (kind) => selected.find((rule) => kindOf(rule) === kind);
  const score = own.score ?? (own.check ? undefined : ofKind('score'));
  const check = score || !work ? undefined : (own.check ?? ofKind('check'));
  const isExcused = score?.score === 'EX';
  const applied = [score, check, !isExcused && own.scale, !isExcused && own.adjustment].filter(Boolean);

  const isStale = (row) => {
    const [kind, amount] = [kindOf(row), row.score ?? row.points];
    if (amount === 'EX' || kind === 'scale' || kind === 'adjustment') return false;
    if (!/%/.test(amount) && row.seen.points[kind] !== points[kind]) return true;
    return (
      Boolean(row.id) && (row.seen.work !== latest.work || (kind === 'score' && row.seen.download !== latest.download))
    );
  };
  if (applied.some((row) => row.id && row.isNew)) learner.isTyped = false;
  const isInDoubt = (fix && learner.fixes[fix] !== latest.download) || (!work && latest.work !== undefined);
  if (learner.isTyped || applied.some(isStale) || (isInDoubt && !own.score)) return 'held';
  if (isExcused) return 'excused';

  let total = work ? points.score - (isWrong ? points.check : 0) : 0;
  if (check) total = points.score - points.check + pointsOf(check.points, points.check);
  if (score) total = pointsOf(score.score, points.score);
  if (own.scale) total /= 2;
  total += (own.adjustment?.points ?? 0) + (work && !own.score ? (ofKind('adjustment')?.points ?? 0) : 0);
  return Math.min(points.score, Math.max(0, total));
}

/** Adds up a report as its reader would: the table of checks, and then each line from the instructor. */
function sumOfReport(report) {
  let total = [...report.matchAll(/\| required \|[^|]*\| ([\d.]+)\/\d+ \|/g)].reduce(
    (sum, [, points]) => sum + +points,
    0,
  );
  for (const [line] of report.replaceAll('\\', '').matchAll(/(?<=^- ).*/gm))
    total = +(/^Score set to ([\d.]+)/.exec(line)?.[1] ?? total + +(/([+-][\d.]+) points/.exec(line)?.[1] ?? 0));
  return total;
}

async function rerun(model, { cwd, out }) {
  const rows = [...model.learners.flatMap(({ own }) => Object.values(own)), ...Object.values(model.rules)];
  const lines = rows.map((row) => COLUMNS.map((column) => row[column] ?? '').join());
  writeFiles(cwd, { 'overrides.csv': [COLUMNS.join(), ...lines].join('\n') });
  const run = await gradeClass(cwd);
  expect(run.exitCode, run.stderr).toBe(0);

  for (const learner of model.learners) {
    const { id, shown, fix } = learner;
    const download = (learner.isInDownload && learner.download) || shown.download;
    learner.latest = { download, work: fix ?? ((learner.isInDownload && download) || shown.work) };
    if (fix && !(fix in learner.fixes)) learner.fixes[fix] = shown.download;
    learner.isTyped ||= learner.hasUnreadEdit;
    const { status, score } = run.rows[id];
    const expected = expectedGrade(learner, model);
    expect(score === '' ? status.replace('missing', 'held') : Number(score), id).toBe(expected);
    if (typeof expected === 'number')
      expect(sumOfReport(read(out, 'students', id, 'report.md')), `the report of ${id}`).toBe(expected);
    Object.assign(learner, { shown: learner.latest, hasUnreadEdit: false });
  }
  for (const row of rows) row.isNew = false;
  model.shownPoints = model.points;
}

/** Each action gets the model, the course's folders, a learner, and a function that picks one of several choices. */
const ACTIONS = {
  handIn(_model, { cwd }, learner, pick) {
    Object.assign(learner, { download: pick(Object.keys(WORK)), isInDownload: true });
    writeFiles(cwd, under(`download/${learner.id}`, WORK[learner.download]));
  },
  leaveOutOfDownload(_model, { cwd }, learner) {
    if (learner.id === IDS[0]) return;
    learner.isInDownload = false;
    rmSync(join(cwd, 'download', learner.id), { recursive: true, force: true });
  },
  mark(model, _course, { id, own, shown }, pick) {
    const row = pick(OWN_MARKS);
    const seen = { ...shown, points: model.shownPoints };
    own[kindOf(row)] = { ...row, id, seen, isNew: true, reason: `Reason ${++model.edits}` };
  },
  removeMark(_model, _course, { own }, pick) {
    delete own[pick(Object.keys(own))];
  },
  addRule(model, _course, _learner, pick) {
    const row = pick(RULES);
    model.rules[kindOf(row)] = { ...row, seen: { points: model.shownPoints }, reason: `Reason ${++model.edits}` };
  },
  changePoints(model, { cwd }, _learner, pick) {
    model.points = pick(POINTS);
    writeFiles(cwd, settingsWith(model.points));
  },
  addFix(_model, { cwd }, learner, pick) {
    learner.fix = pick(Object.keys(WORK));
    writeFiles(cwd, under(`fixes/${learner.id}`, WORK[learner.fix]));
  },
  removeFix(_model, { cwd }, learner) {
    learner.fix = undefined;
    rmSync(join(cwd, 'fixes', learner.id), { recursive: true, force: true });
  },
  typeIntoGrades(_model, { out }, learner) {
    learner.hasUnreadEdit = true;
    writeFiles(out, {
      'grades.csv': read(out, 'grades.csv').replace(new RegExp(`^(${learner.id},,\\w+,)[^,]*`, 'm'), '$133.33'),
    });
  },
  dropTypedGrades(model, { out }) {
    for (const learner of model.learners) learner.isTyped = false;
    for (const name of readdirSync(out)) if (name.startsWith('grades-')) rmSync(join(out, name));
  },
  /** The run must stop and change nothing. The instructor then restores the ledger. */
  async damageLedger(_model, { cwd, out }, _learner, pick) {
    const [ledger, grades] = ['.ledger.json', 'grades.csv'].map((name) => readFileSync(join(out, name)));
    damage(out, '.ledger.json', pick);
    const { exitCode } = await gradeClass(cwd);
    expect([exitCode, readFileSync(join(out, 'grades.csv'))], 'a run with a damaged ledger').toEqual([2, grades]);
    writeFiles(out, { '.ledger.json': ledger });
  },
  damageOtherRecord(_model, { out }, { id }, pick) {
    const names = ['.files.json', '.marks.json', `students/${id}/result.json`];
    damage(out, pick(names), pick);
  },
  rerun,
};

function damage(out, name, pick) {
  const text = pick([undefined, '', '{}', '{"version": 4, "learn']);
  if (text === undefined) rmSync(join(out, name), { force: true });
  else writeFiles(out, { [name]: text });
}

const settingsWith = ({ settings: points }) => ({
  'toolgrade.config.json': JSON.stringify({
    points,
    missingIsZero: true,
    roster: 'roster.csv',
    overrides: 'overrides.csv',
    fixes: 'fixes',
  }),
});

const commandFor = (name) =>
  fc.tuple(fc.nat(IDS.length - 1), fc.nat(419)).map(([who, choice]) => ({
    check: () => true,
    run: (model, course) => ACTIONS[name](model, course, model.learners[who], (items) => items[choice % items.length]),
    toString: () => `${name}(${IDS[who]}, ${choice})`,
  }));

async function playTerm(commands) {
  const roster = ['id,section', ...Object.entries(SECTIONS).map((cells) => cells.join())].join('\n');
  const cwd = folderWith({ 'roster.csv': roster, 'fixes/.keep': '', ...settingsWith(POINTS[0]) });
  const real = { cwd, out: join(cwd, 'reports/class') };
  const learners = IDS.map((id) => ({ id, own: {}, fixes: {}, shown: {} }));
  const model = { learners, rules: {}, points: POINTS[0], edits: 0 };
  for (const learner of learners.slice(0, 2)) ACTIONS.handIn(model, real, learner, () => 'wrong');
  await rerun(model, real);
  await fc.asyncModelRun(() => ({ model, real }), commands);
  await rerun(model, real);
  rmSync(cwd, { recursive: true });
}

const numRuns = Number(process.env.TOOLGRADE_TEST_TERMS ?? 15);

test('every grade is the one that the model gives', { timeout: 20_000 * numRuns }, async () => {
  const names = [...Object.keys(ACTIONS), 'handIn', 'mark', 'mark', 'rerun', 'rerun', 'rerun'];
  const terms = fc.commands(names.map(commandFor), { maxCommands: 40, size: 'max' });
  await fc.assert(fc.asyncProperty(terms, playTerm), { seed: 28, numRuns });
});
