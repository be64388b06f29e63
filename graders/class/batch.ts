import { join } from 'node:path';
import pLimit from 'p-limit';
import { hashOf } from '../base/hash.ts';
import { type Settings, settingsHash } from '../course/settings.ts';
import { type GradeOptions, type Grading, gradeSubmission } from '../grading/grade.ts';
import { bestIsolation } from '../run/sandbox.ts';
import { unpack } from './download/unpack.ts';
import { overridesPreface } from './render/class-report.ts';
import { folderOf, type Learner, type Row } from './row.ts';
import { adjusted } from './sheets/overrides.ts';
import { graderFingerprint, reuse, save } from './store.ts';

export interface BatchOptions extends GradeOptions {
  settings: Settings;
  out: string;
  jobs: number;
  force?: boolean;
  onRow(row: Row): void;
  /** Told when a submission that ran out of time is about to be tried alone. */
  onRetry(id: string): void;
}

/** Grades each learner, `jobs` at a time, and writes their files as each is done. */
export async function gradeClass(learners: Learner[], options: BatchOptions): Promise<Row[]> {
  const { settings, live = {}, python } = options;
  const modes = JSON.stringify([
    Boolean(live.ollama),
    live.always,
    Boolean(live.anthropic),
    python,
    await bestIsolation(),
  ]);
  const context = hashOf([graderFingerprint(), settingsHash(settings), modes]);

  async function attempt(learner: Learner, isAlone: boolean): Promise<Row | undefined> {
    const row = await rowFor(learner, context, options, isAlone);
    if (row) options.onRow(row);
    return row;
  }
  const limit = pLimit(options.jobs);
  const firstTries = await limit.map(learners, (learner) => attempt(learner, false)).finally(() => limit.clearQueue());
  const rows: Row[] = [];
  for (const [index, learner] of learners.entries()) {
    if (!firstTries[index]) options.onRetry(learner.id);
    rows.push(firstTries[index] ?? ((await attempt(learner, true)) as Row));
  }
  return rows;
}

/** Undefined if a time-out would cost points, and the submission has not yet had the machine to itself. */
async function rowFor(
  { handIn, ...learner }: Learner,
  context: string,
  options: BatchOptions,
  isAlone: boolean,
): Promise<Row | undefined> {
  const unpacked = handIn ? await unpack(handIn) : { status: 'missing' as const, notes: [] };
  const notes = [...learner.notes, ...unpacked.notes];
  if ('status' in unpacked) {
    const unused = learner.overrides.length > 0 ? ['The override is not applied, since there is no score.'] : [];
    return { ...learner, status: unpacked.status, notes: [...notes, ...unused] };
  }

  const folder = join(options.out, folderOf(learner.id));
  const key = hashOf([context, unpacked.submission.hash]);
  let result = options.force
    ? undefined
    : reuse(folder, key, (summary) => overridesPreface(summary, learner.overrides));
  const isReused = result !== undefined;
  if (!result) {
    const grading = await gradeSubmission(unpacked.submission, options);
    if (!isAlone && lostToTime(grading)) return undefined;
    result = save(folder, key, overridesPreface(grading.result, learner.overrides), grading);
    notes.push(
      ...grading.result.checks
        .filter(({ status }) => status === 'error')
        .slice(0, 1)
        .map(({ message = '' }) => message),
    );
  }
  if (result.score === null) return { ...learner, status: 'error', notes };
  return {
    ...learner,
    status: 'graded',
    score: adjusted(result.score, result.maxScore, learner.overrides),
    result,
    isReused,
    notes,
  };
}

function lostToTime({ result, evidence }: Grading): boolean {
  if (!evidence || result.checks.every(({ points, maxPoints }) => points === maxPoints)) return false;
  const { exports, weatherCalls, registryCalls, timeCalls, trips } = evidence;
  const runs = [{ outcome: exports }, ...weatherCalls, ...registryCalls, ...timeCalls, ...Object.values(trips).flat()];
  return runs.some(({ outcome }) => outcome.kind === 'stopped' && outcome.cause === 'time-limit');
}
