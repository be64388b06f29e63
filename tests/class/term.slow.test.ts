// Plays seeded random terms against `class`, `publish` and a loopback Canvas. The model knows who did what, and after each
// step no learner has another's score, no person's grade or typing is lost, and nothing posted is for outdated work.
// TOOLGRADE_TEST_TERMS sets how many terms are played.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { mockCanvas } from '../support/canvas.ts';
import { good, gradeClass, publish, sheetIn, wrongId, zipOf } from '../support/class.ts';
import { folderWith, read } from '../support/cli.ts';
import { failWrites } from '../support/failing-writes.ts';

const WORK = { 100: zipOf(good), 85: zipOf(wrongId), 50: zipOf(sampleFiles('mistakes/canned-result')) };
/** Each learner's student number is the next one's Canvas id. */
const PEOPLE = ['One', 'Two', 'Three', 'Four', 'Five'].map((word, at) => ({
  word,
  canvas: 101 + at,
  student: 102 + at,
  email: `learner-0${at + 1}@example.edu`,
}));

/** A unit hands in and is graded as one: a team, or a learner who works alone. */
class Term {
  attachments = 500;
  /** Every number that a person types is new, and is no score of the grader's. */
  typings = 0;
  typed = [];

  static async start({ hasTeams, roster }) {
    const term = new Term();
    const teams = hasTeams ? [[0, 1], [2, 3], [4]] : PEOPLE.map((_, at) => [at]);
    term.units = teams.map((members, at) => ({
      team: hasTeams && `Team ${'ABC'[at]}`,
      members: members.map((member) => PEOPLE[member]),
    }));
    term.knowsTeams = hasTeams && roster !== 'none';
    const rows = term.units.flatMap(({ team, members }) =>
      members.map(({ student, word, email }) => `${student},Learner ${word},${email},${team || ''}`),
    );
    term.cwd = folderWith({
      'toolgrade.config.json': JSON.stringify({
        missingIsZero: true,
        gradebook: 'export.csv',
        overrides: 'overrides.csv',
        roster: roster === 'none' ? undefined : 'roster.csv',
      }),
      'roster.csv': [`${roster},name,email,group`, ...rows].join('\n'),
    });
    term.out = join(term.cwd, 'reports/class');
    const submissions = term.units.flatMap(({ team, members }, at) =>
      members.map(({ canvas, student, word, email }) => [
        canvas,
        { user: { name: `Learner ${word}`, sis_user_id: `${student}`, email }, group: team ? { id: at + 1 } : null },
      ]),
    );
    const assignment = { points_possible: 100, group_category_id: hasTeams ? 1 : null };
    term.canvas = await mockCanvas(Object.fromEntries(submissions), { assignment });
    term.handIn(term.units[0], 0);
    term.writeOverrides();
    return term;
  }

  scoresOf = ({ members }) => members.map(({ canvas }) => this.canvas.submissions[canvas].score);

  /** The only score that toolgrade may now give a unit. Undefined if it may give none. */
  rightScore({ work, mark, hasEdit }) {
    if (hasEdit) return undefined;
    if (mark) return mark.work === work ? mark.score : undefined;
    return work ?? 0;
  }

  handIn(unit, choice) {
    Object.assign(unit, { work: [100, 85, 50][choice % 3], attachment: ++this.attachments });
    for (const { canvas } of unit.members) this.canvas.submissions[canvas].attachments = [{ id: unit.attachment }];
  }

  writeOverrides() {
    const rows = this.units.flatMap(({ mark }) => (mark ? `${mark.id},${mark.score}` : []));
    writeFiles(this.cwd, { 'overrides.csv': ['id,score', ...rows].join('\n') });
  }

  /** Downloads the work and the gradebook afresh, and grades. */
  async grade(...flags) {
    rmSync(join(this.cwd, 'download'), { recursive: true, force: true });
    for (const {
      team,
      members: [first],
      work,
      attachment,
    } of this.units.filter((unit) => unit.work)) {
      const name = (team || `${first.word}learner`).replace(' ', '').toLowerCase();
      writeFiles(this.cwd, { [`download/${name}_${first.canvas}_${attachment}_lab.zip`]: WORK[work] });
    }
    const rows = PEOPLE.map(
      ({ word, canvas, student, email }) =>
        `"${word}, Learner",${canvas},${student},${email},${this.canvas.submissions[canvas].score ?? ''},`,
    );
    writeFiles(this.cwd, {
      'export.csv': [
        'Student,ID,SIS User ID,SIS Login ID,Tool use (8),Agent loop (9)',
        'Points Possible,,,,100,100',
        ...rows,
      ].join('\n'),
    });
    const graded = await gradeClass(this.cwd, ['download', ...flags]);
    if (graded.exitCode !== 0) return graded;
    this.hasGraded = true;
    for (const { name, score } of Object.values(graded.rows).filter((row) => row.score !== '')) {
      const unit = this.units.find(({ members }) => members.some(({ word }) => name.includes(word)));
      expect(Number(score), `grades.csv for ${name}`).toBe(this.rightScore(unit));
    }
    return graded;
  }

  async play({ action, who, choice }) {
    const unit = this.units[who % this.units.length];
    const before = this.units.map(this.scoresOf);
    await ACTIONS[action](this, unit, choice);
    for (const [at, each] of this.units.entries()) {
      const scores = this.scoresOf(each);
      if (each.byHand || scores.some((score, member) => score !== before[at][member]))
        expect(scores, `Canvas for ${each.members[0].word}`).toEqual(
          scores.map(() => each.byHand ?? this.rightScore(each)),
        );
    }
    const sheets = existsSync(this.out) ? readdirSync(this.out).filter((name) => /^grades.*csv$/.test(name)) : [];
    for (const text of this.typed) expect(sheets.map((name) => read(this.out, name)).join()).toContain(text);
  }
}

const rowOf = (rows, { members }) => Object.values(rows).find(({ name }) => name.includes(members[0].word));

const ACTIONS = {
  handIn: (term, unit, choice) => term.handIn(unit, choice),
  grade: async (term) => expect((await term.grade()).exitCode).toBe(0),
  publish: (term) => publish(term.cwd, term.canvas),
  async importGradebook(term) {
    for (const cells of sheetIn(await term.grade(), 'gradebook.csv').slice(2))
      term.canvas.setGrade(cells[1], Number(cells.at(-1)));
  },
  async mark(term, unit, choice) {
    if (!unit.work) return;
    await term.grade();
    const { email, student, canvas } = unit.members[0];
    const ids = term.knowsTeams ? [unit.team] : [email, `student:${student}`, ...(unit.team ? [] : [student, canvas])];
    Object.assign(unit, {
      hasEdit: false,
      mark: { id: ids[choice % ids.length], work: unit.work, score: 60 + ++term.typings / 4 },
    });
    term.writeOverrides();
    await term.grade();
  },
  gradeByHand(term, unit) {
    unit.byHand = 10 + ++term.typings / 4;
    term.canvas.setGrade(unit.members[0].canvas, unit.byHand);
  },
  async editGrades(term, unit) {
    if (!unit.work) return;
    const { rows } = await term.grade();
    const [{ id }, text] = [rowOf(rows, unit), `${30 + ++term.typings}.13`];
    const edited = read(term.out, 'grades.csv').replace(
      new RegExp(`^(${id},.*?,(?:graded|held),)[^,]*`, 'm'),
      `$1${text}`,
    );
    writeFiles(term.out, { 'grades.csv': edited });
    term.typed.push(text);
    if (!term.knowsTeams) unit.hasEdit = true;
  },
  killClass(term, _unit, choice) {
    let writes = choice;
    return failWrites(
      (name) => !/\.zip$|^export/.test(name) && writes-- === 0,
      () => term.grade(),
    );
  },
  killPublish(term, _unit, choice) {
    let writes = choice % 4;
    return failWrites(
      () => writes-- === 0,
      () => publish(term.cwd, term.canvas),
    );
  },
  async secondLab(term) {
    if (term.hasGraded) expect((await term.grade('--lab', 'agent-loop')).exitCode).toBe(2);
  },
};

const step = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS), 'handIn', 'handIn', 'grade', 'publish', 'publish'),
  who: fc.nat(4),
  choice: fc.nat(20),
});
const COURSES = [true, false].flatMap((hasTeams) =>
  ['none', 'id', 'student id'].map((roster) => ({ hasTeams, roster })),
);
const numRuns = Number(process.env.TOOLGRADE_TEST_TERMS ?? 2 * COURSES.length);
const terms = fc
  .sample(fc.array(step, { minLength: 15, maxLength: 25 }), { seed: 18, numRuns })
  .map((steps, at) => ({ steps, ...COURSES[at % COURSES.length] }));

test.for(terms)('term %#', async ({ steps, ...course }) => {
  const term = await Term.start(course);
  for (const each of steps) await term.play(each);

  // Holding everyone would harm nobody, so once the doubts are settled, everyone must get their score.
  await term.grade();
  for (const name of readdirSync(term.out).filter((file) => file.startsWith('grades-'))) rmSync(join(term.out, name));
  for (const unit of term.units) Object.assign(unit, { mark: undefined, hasEdit: false });
  term.typed = [];
  term.writeOverrides();
  for (const action of ['grade', 'publish']) await term.play({ action, who: 0 });
  for (const unit of term.units.filter(({ work }) => work))
    expect(term.scoresOf(unit)).toEqual(unit.members.map(() => unit.byHand ?? unit.work));
});
