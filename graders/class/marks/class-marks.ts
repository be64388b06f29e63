// Reads all that the instructor has decided about a class: the overrides, which are sheets of scores and comments, and
// the fixes, which are corrected copies of work. Both come from the output folder and from the paths in `named`.
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Fix, openFixesFolder } from '../download/download.ts';
import type { ClassRubric } from '../learners/row.ts';
import { ANSWERS_SHEET, answersSheetsIn } from '../output/answers-sheet.ts';
import { type RunFingerprint, runFingerprint } from '../output/grades-to-publish.ts';
import { type OverridesFile, readOverrides } from '../sheets/overrides.ts';
import type { Override } from './override.ts';

export const MARKS_FILE = 'marks.csv';

export interface ClassMarks {
  /** The rows of the overrides that have an id. */
  overrides: OverridesFile['rows'];
  /** The rows with no id, which apply to everyone who meets their conditions. */
  rules: Override[];
  fixes: Fix[];
  fingerprint: RunFingerprint;
  notices: string[];
}

/** Resolves links and letter case, so that two paths to one existing file compare as equal. */
export const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

/** Keeps the first of the paths that lead to one file, so that no mark counts twice. */
const withoutRepeats = (paths: string[]): string[] =>
  paths.filter((path, index) => paths.findIndex((other) => realPath(other) === realPath(path)) === index);

/** `draft` is read in place of marks.csv. */
export function readClassMarks(
  out: string,
  named: { overrides: string[]; fixes?: string },
  rubric: ClassRubric,
  draft?: Buffer,
): ClassMarks {
  const marksFile = join(out, MARKS_FILE);
  const ownSheets = [marksFile, join(out, ANSWERS_SHEET), ...answersSheetsIn(out)];
  const sheets = withoutRepeats([...ownSheets, ...named.overrides]);
  const folders = withoutRepeats([join(out, 'fixes'), ...(named.fixes === undefined ? [] : [named.fixes])]);
  const fingerprint = runFingerprint(out, [...sheets, ...folders]);
  const files = sheets.flatMap((path) => {
    if (draft && path === marksFile) return readOverrides(path, rubric, draft);
    return existsSync(path) || !ownSheets.includes(path) ? readOverrides(path, rubric) : [];
  });
  const rows = files.flatMap((file) => file.rows);
  const opened = folders.map(openFixesFolder);
  const strays = opened.flatMap(({ unassigned }) => unassigned);
  return {
    overrides: rows.filter(({ id }) => id),
    rules: rows.flatMap(({ id, override }) => (id ? [] : override)),
    fixes: opened.flatMap(({ fixes }) => fixes),
    fingerprint,
    notices: [
      ...files.flatMap(({ notices }) => notices),
      ...(strays.length > 0 ? [`Not a learner's folder or zip, so not used as a fix: ${strays.join(', ')}.`] : []),
    ],
  };
}
