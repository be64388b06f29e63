import { join } from 'node:path';
import { writeFiles } from '../base/write.ts';
import { gradeClass } from '../class/batch.ts';
import { type HandIn, openDownload } from '../class/download/download.ts';
import { enrol } from '../class/learners.ts';
import { classSummary, renderClass } from '../class/render/class-report.ts';
import { renderGrades } from '../class/render/grades.ts';
import type { Learner, Row } from '../class/row.ts';
import { fillGradebook, type Gradebook, lateIn, readGradebook } from '../class/sheets/gradebook.ts';
import { readOverrides } from '../class/sheets/overrides.ts';
import { readRoster } from '../class/sheets/people.ts';
import { recordScores } from '../class/store.ts';
import { terminalText } from '../render/escape.ts';
import { bar } from '../render/markdown.ts';
import { activeChecks } from '../result/judge.ts';
import { bestIsolation } from '../run/sandbox.ts';
import { print, status, warn } from './console.ts';
import { checkSandbox, liveFrom, type RunFlags, settingsFrom } from './options.ts';

export interface ClassFlags extends RunFlags {
  out: string;
  jobs: number;
  force?: boolean;
  roster?: string;
  overrides?: string;
  gradebook?: string;
  column?: string;
}

const NO_SANDBOX =
  'Warning: bubblewrap does not start here, so submissions run with process isolation, which stops accidents, not attacks.';

export async function classCommand(path: string, flags: ClassFlags): Promise<number> {
  const { out } = flags;
  const settings = settingsFrom(flags);
  // Everything that can be refused is read before any grading starts.
  const download = await openDownload(path, out);
  const gradebook = flags.gradebook === undefined ? undefined : readGradebook(flags.gradebook, flags.column);
  const learners = learnersOf(download.handIns, flags, gradebook);
  await checkSandbox(flags);
  const live = await liveFrom(flags, settings);
  if ((await bestIsolation()) !== 'bubblewrap') warn(NO_SANDBOX);

  const options = { ...flags, settings, live, ...progress(learners.length) };
  const rows = await gradeClass(learners, options).finally(download.close);
  if (process.stderr.isTTY) status('');

  const checks = activeChecks(settings).filter((check) => !check.live || live.ollama || live.anthropic);
  const filled = gradebook && fillGradebook(gradebook, rows);
  const strays =
    download.strays.length > 0 ? [`Not anyone's submission, so not graded: ${download.strays.join(', ')}.`] : [];
  const notices = [...strays, ...(filled?.notices ?? [])];
  const files = {
    'grades.csv': renderGrades(rows, checks),
    'class.md': renderClass(rows, checks, notices),
    ...(filled && { 'gradebook.csv': filled.text }),
  };
  writeFiles(out, files);
  const moved = recordScores(out, rows);
  const reused = rows.filter(({ isReused }) => isReused).length;
  const noted = rows
    .filter(({ notes }) => notes.length > 0)
    .map(({ id, status, notes }) => `${id} (${status}): ${notes.join(' ')}`);
  const lines = [
    ...listed('Needs attention:', noted),
    ...listed('Scores that moved:', moved),
    ...notices,
    classSummary(rows),
    ...(reused > 0 ? [`${reused} unchanged since the last run, and not graded again.`] : []),
    ...listed(
      'Wrote:',
      [...Object.keys(files), 'students'].map((name) => join(out, name)),
    ),
  ];
  print(lines.map(terminalText).join('\n'));
  return rows.some((row) => row.status === 'error') ? 2 : 0;
}

const listed = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];

function learnersOf(handIns: HandIn[], flags: ClassFlags, gradebook: Gradebook | undefined): Learner[] {
  const learners = enrol(handIns, flags.roster === undefined ? undefined : readRoster(flags.roster));
  const overrides = flags.overrides === undefined ? [] : readOverrides(flags.overrides, learners);
  const late = gradebook && lateIn(gradebook);
  return learners.map((learner, index) => ({
    ...learner,
    overrides: overrides[index] ?? [],
    isLate: learner.isLate || late?.has(learner.id),
  }));
}

/** A bar on a terminal, and a line a learner elsewhere. */
function progress(total: number): { onRow(row: Row): void; onRetry(id: string): void } {
  let done = 0;
  function show(text: string): void {
    const line = `${done}/${total} ${terminalText(text)}`;
    if (process.stderr.isTTY) status(`${bar(done, total).padEnd(30, '░')} ${line}`);
    else warn(line);
  }
  return {
    onRow({ id, status, score, isReused }) {
      done++;
      show(`${id}: ${score ?? status}${isReused ? ' (unchanged)' : ''}`);
    },
    onRetry: (id) => show(`${id} ran out of time; trying it again, alone`),
  };
}
