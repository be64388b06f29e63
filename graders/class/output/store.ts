// A learner's folder in the output, which is also the cache. Its stamp holds the hash of each file that the result is
// read back from, so neither a kill nor an edit can pass for a result.

import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { hashOf } from '../../base/hash.ts';
import { manifest, packagePath } from '../../base/package.ts';
import { writeFiles } from '../../base/write.ts';
import type { JsonFiles } from '../../grading/files.ts';
import type { Result } from '../../result/result.ts';
import { diskName } from '../learners/ids.ts';
import { bytesAt, readStored } from './stored.ts';

const STAMP = '.stamp.json';
const SOURCE = 'source';
const GRADING = ['result.json', 'evidence.json'] as const;

export type Reports = Record<'report.md' | 'report.html', string>;

/** Changes when the grader does, be it by a new release or an instructor's edit to a built-in lab. */
export function graderFingerprint(): string {
  const root = fileURLToPath(new URL('../../..', import.meta.url));
  // The drivers are not compiled, so in an installed package they lie outside `root`.
  const folders = [join(root, 'checks'), join(root, 'graders'), packagePath('graders/run')];
  const sources = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.([jt]s|py)$/.test(name))
      .sort()
      .map((name) => readFileSync(join(folder, name))),
  );
  return hashOf([manifest.version, ...sources]);
}

/** `key` stands for everything that the result depends on. Without one, the result is not to be used again. */
export function saveGrading(folder: string, files: JsonFiles, key: string | undefined): void {
  rmSync(join(folder, STAMP), { force: true, recursive: true });
  const stamp = { key, files: hashOf(GRADING.map((name) => files[name])) };
  writeFiles(folder, { ...files, ...(key && { [STAMP]: JSON.stringify(stamp) }) });
}

/** An earlier run's result under the same key. */
export function earlierResult(folder: string, key: string): Result | undefined {
  const stamp = readStored(z.object({ key: z.literal(key), files: z.string() }), folder, STAMP);
  if (!stamp) return undefined;
  const files = GRADING.map((name) => bytesAt(folder, name) ?? '');
  return hashOf(files) === stamp.files ? JSON.parse(String(files[0])) : undefined;
}

/** Reports are made afresh on each run, since they show names and overrides too. Only what differs is written. */
export function saveReports(folder: string, reports: Reports, source: Map<string, string>): void {
  const copies = [...source].map(([path, text]) => [join(SOURCE, ...path.split('/').map(diskName)), text] as const);
  const isStale = ([path, text]: readonly [string, string]): boolean => bytesAt(folder, path)?.toString() !== text;
  const wanted = new Set(
    copies.flatMap(([path]) => path.split(sep).map((_, depth, names) => join(...names.slice(0, depth + 1)))),
  );
  const present = existsSync(join(folder, SOURCE))
    ? readdirSync(join(folder, SOURCE), { recursive: true, encoding: 'utf8' })
    : [];
  if (copies.some(isStale) || present.some((path) => !wanted.has(join(SOURCE, path))))
    rmSync(join(folder, SOURCE), { recursive: true, force: true });
  writeFiles(folder, Object.fromEntries([...Object.entries(reports), ...copies].filter(isStale)));
}

/** Takes away an earlier grading that no longer stands. Files that toolgrade did not write stay. */
export function clearGrading(folder: string): void {
  if (!existsSync(folder)) return;
  for (const name of [STAMP, ...GRADING, 'report.md', 'report.html', SOURCE])
    rmSync(join(folder, name), { recursive: true, force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
