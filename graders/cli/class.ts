import { existsSync, realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { InputError } from '../base/errors.ts';
import { gradeClass } from '../class/batch.ts';
import { deliver } from '../class/deliver.ts';
import { type Download, openDownload, openFixes } from '../class/download/download.ts';
import { someOf } from '../class/download/item.ts';
import { readGradebook } from '../class/gradebook/read.ts';
import { assemble } from '../class/learners/assemble.ts';
import { noteOutdatedFixes } from '../class/learners/outdated-fixes.ts';
import type { Overview, Row } from '../class/learners/row.ts';
import { rubricOf } from '../class/learners/rubric.ts';
import { Ledger } from '../class/output/ledger.ts';
import { withLock } from '../class/output/lock.ts';
import { recordScores } from '../class/output/scores.ts';
import { REFLECTIONS, withdrawUploads } from '../class/output/uploads.ts';
import { classSummary } from '../class/render/figures.ts';
import { readOverrides } from '../class/sheets/overrides.ts';
import { readRoster } from '../class/sheets/people.ts';
import type { Course } from '../course/course.ts';
import { terminalText } from '../render/escape.ts';
import { bar } from '../render/markdown.ts';
import { keepPrivate } from '../run/sandbox/private-paths.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import { listed, printLines, status, warn } from './console.ts';
import { isolationForOthersCode } from './isolation.ts';
import { courseFrom, liveFrom, type RunFlags } from './options.ts';

export interface ClassFlags extends RunFlags {
  out: string;
  jobs: number;
  force?: boolean;
  roster?: string;
  overrides?: string[];
  gradebook?: string;
  column?: string;
  overwrite?: boolean;
  fixes?: string;
}

/** The flags, with what the settings name where they name nothing. */
type Inputs = ClassFlags & { overrides: string[] };

const NO_SANDBOX =
  "Graded with --no-sandbox: any submission could read and change your files, its classmates' work and these grades.";

export async function classCommand(path: string, flags: ClassFlags): Promise<number> {
  const course = courseFrom(flags);
  const { settings } = course;
  const inputs: Inputs = {
    ...flags,
    roster: flags.roster ?? settings.roster,
    overrides:
      flags.overrides ?? [settings.overrides ?? []].flat().filter((sheet) => !isYetToBeWritten(sheet, flags.out)),
    gradebook: flags.gradebook ?? settings.gradebook,
    column: flags.column ?? settings.column,
    fixes: flags.fixes ?? settings.fixes,
  };
  if (!existsSync(path)) throw new InputError(`No such folder or zip: ${path}`);
  refuseToOverwrite(path, inputs);
  const { roster, overrides, gradebook, fixes } = inputs;
  const isolation = await isolationForOthersCode(flags, course, [path, roster, ...overrides, gradebook, fixes]);
  return withLock(flags.out, async () => {
    keepPrivate([flags.out]);
    const download = await openDownload(path, course.files, inputs);
    return gradeDownload(download, course, inputs, isolation).finally(download.close);
  });
}

/** The settings may name the sheet of reflections from the start, though only the first run writes it. */
const isYetToBeWritten = (sheet: string, out: string): boolean =>
  resolve(sheet) === resolve(out, REFLECTIONS) && !existsSync(sheet);

/** The same for every way of spelling a path that exists. */
const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

function refuseToOverwrite(download: string, { out, roster, overrides, gradebook, fixes }: Inputs): void {
  if (!existsSync(out)) return;
  const written = ['grades.csv', 'gradebook.csv', 'feedback.zip', 'students'].map((name) =>
    join(realPath(out), name, sep),
  );
  for (const input of [download, roster, gradebook, fixes, ...overrides]) {
    if (input !== undefined && written.some((path) => join(realPath(input), sep).startsWith(path)))
      throw new InputError(`${input} is where this run writes its own files. Move it, or use another --out.`);
  }
}

async function gradeDownload(
  download: Download,
  course: Course,
  inputs: Inputs,
  isolation: Isolation,
): Promise<number> {
  const { out, fixes: fixesFolder } = inputs;
  const { settings, lab } = course;
  const rubric = rubricOf(course, inputs.live !== 'off' || Boolean(inputs.liveAnthropic));
  const ledger = new Ledger(out, rubric.maxScore);

  // Everything that can be refused is read before any grading starts.
  const folderNames = download.handIns.flatMap(({ name }) => name || []);
  const clues = { lab, named: inputs.column, earlier: ledger.column, folderNames };
  const gradebook = inputs.gradebook === undefined ? undefined : readGradebook(inputs.gradebook, clues);
  const fixes = fixesFolder === undefined ? undefined : { folder: fixesFolder, ...openFixes(fixesFolder) };
  const learners = assemble({
    handIns: download.handIns,
    roster: inputs.roster === undefined ? undefined : readRoster(inputs.roster),
    gradebook,
    overrides: [...new Map(inputs.overrides.map((path) => [realPath(path), path])).values()].flatMap((path) =>
      readOverrides(path, rubric),
    ),
    fixes,
    missingIsZero: Boolean(settings.missingIsZero),
    handedIn: ledger.handedIn,
  });
  await noteOutdatedFixes(learners, course.files, ledger);
  const live = await liveFrom(inputs, settings);

  // Work that is not matched to anyone may well be that of someone who seems to have handed in nothing.
  const unmatched = learners.filter(({ isUnmatched }) => isUnmatched).map(({ id }) => id);
  const missingIsZero = Boolean(settings.missingIsZero) && unmatched.length === 0;
  const isSheetUnused =
    ledger.stateOf(REFLECTIONS) === 'edited' &&
    !inputs.overrides.map(realPath).includes(realPath(join(out, REFLECTIONS)));
  const notices = [
    isolation === 'process' && NO_SANDBOX,
    download.strays.length > 0 && `Not anyone's submission, so not graded: ${download.strays.join(', ')}.`,
    fixes?.strays[0] !== undefined && `Not a learner's folder or zip, so no fix: ${fixes.strays.join(', ')}.`,
    settings.missingIsZero &&
      !missingIsZero &&
      `Missing work gets no zero until it is known whose work this is: ${someOf(unmatched)}.`,
    isSheetUnused && `${REFLECTIONS} has been edited, and does not count until it is among the overrides.`,
  ].filter((notice) => typeof notice === 'string');

  const withdrawn = withdrawUploads(out, ledger);
  const rows = await gradeClass(learners, {
    ...inputs,
    course,
    isolation,
    rubric,
    missingIsZero,
    live,
    ...progress(learners.length),
  });
  if (process.stderr.isTTY) status('');
  const overwrite = Boolean(inputs.overwrite);
  const { overview, names } = await deliver(
    { rubric, rows, notices },
    { out, ledger, gradebook, overwrite, withdrawn },
  );
  printOutcome(
    overview,
    recordScores(out, rows),
    names.map((name) => join(out, name)),
  );
  return rows.some((row) => row.status === 'error') ? 2 : 0;
}

function printOutcome({ rows, notices }: Overview, moved: string[], written: string[]): void {
  const reused = rows.filter(({ isReused }) => isReused).length;
  const noted = rows
    .filter(({ notes }) => notes.length > 0)
    .map((row) => `${row.id} (${row.status}): ${row.notes.join(' ')}`);
  printLines([
    ...listed('Needs attention:', noted),
    ...listed('Scores that moved:', moved),
    ...notices,
    classSummary(rows),
    ...(reused > 0 ? [`${reused} unchanged since the last run, and not graded again.`] : []),
    ...listed('Wrote:', written),
  ]);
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
