// Reads and writes a learner's output folder, which also serves as the result cache. `.stamp.json` has the cache key
// and a hash of the result files, so that a partly written or edited result is never reused.

import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../base/hash.ts';
import { asObject, parseJson } from '../../base/json.ts';
import { writeFiles } from '../../base/write.ts';
import type { Result } from '../../grade/result/result.ts';
import type { JsonFiles } from '../../report/files.ts';
import { safeFileName } from '../learners/unique-ids.ts';
import { readIfPresent } from './read.ts';
import type { TrackedFiles } from './tracked-files.ts';

const CACHE_STAMP_FILE = '.stamp.json';
const PARTS_FOLDER = '.parts';
const SOURCE_FOLDER = 'source';
const GRADING_FILES = ['result.json', 'evidence.json'] as const;

/** A group's report, which is in the folder of each member. It has only what is true of all of them. */
export const GROUP_REPORT_FILE = 'group-report.html';

export type LearnerReportFiles = Record<'report.md' | 'report.html', string>;

/** `key` is the cache key. Without one, the result is saved but never reused. */
export function saveGrading(own: TrackedFiles, files: JsonFiles, key: string | undefined): void {
  const { folder } = own;
  rmSync(join(folder, CACHE_STAMP_FILE), { force: true, recursive: true });
  const stamp = { key, files: hashOf(GRADING_FILES.map((name) => files[name])) };
  own.write(files);
  if (key) writeFiles(folder, { [CACHE_STAMP_FILE]: JSON.stringify(stamp) });
}

/** The files that an earlier run saved under the same cache key, if they are unchanged. */
export function cachedGrading(folder: string, key: string): JsonFiles | undefined {
  const stamp = asObject(parseJson(readIfPresent(folder, CACHE_STAMP_FILE)?.toString() ?? ''));
  if (stamp.key !== key) return undefined;
  const [result = '', evidence = ''] = GRADING_FILES.map((name) => readIfPresent(folder, name));
  return hashOf([result, evidence]) === stamp.files ? { 'evidence.json': evidence, 'result.json': result } : undefined;
}

/** The folder that caches the result of another part of a learner's upload, in the same way. */
export const partFolder = (folder: string, index: number): string => join(folder, PARTS_FOLDER, String(index + 1));

/** The result that this run has just saved or reused. */
export const readResult = (folder: string): Result => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));

/**
 * Reports are rendered again on every run, because they also show names and overrides, which the cache key does not
 * cover.
 */
export function saveReports(own: TrackedFiles, reports: LearnerReportFiles, source: Map<string, string>): void {
  const copies = Object.fromEntries(
    [...source].map(([path, text]) => [[SOURCE_FOLDER, ...path.split('/').map(safeFileName)].join('/'), text]),
  );
  const outdated = own.names.filter((name) => name.startsWith(`${SOURCE_FOLDER}/`) && !(name in copies));
  own.remove(outdated);
  if (outdated.length > 0) removeEmptyFolders(join(own.folder, SOURCE_FOLDER));
  own.write({ ...reports, ...copies });
}

/** Deletes the files of an earlier grading. Files that toolgrade did not write are kept. */
export function clearGrading(own: TrackedFiles, { keepsReports }: { keepsReports: boolean }): void {
  for (const name of [CACHE_STAMP_FILE, PARTS_FOLDER]) rmSync(join(own.folder, name), { recursive: true, force: true });
  own.remove(own.names.filter((name) => !(keepsReports && name.startsWith('report.'))));
  removeEmptyFolders(own.folder);
}

function removeEmptyFolders(folder: string): void {
  if (!existsSync(folder)) return;
  for (const child of readdirSync(folder, { withFileTypes: true }))
    if (child.isDirectory()) removeEmptyFolders(join(folder, child.name));
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
