// A learner's folder in the output, which is also the cache. Its stamp holds the hash of each file that the result is
// read back from, so neither a kill nor an edit can pass for a result.

import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { hashOf } from '../../base/hash.ts';
import { writeFiles } from '../../base/write.ts';
import type { JsonFiles } from '../../grading/files.ts';
import type { Result } from '../../result/result.ts';
import { diskName } from '../learners/unique-ids.ts';
import type { OwnFiles } from './own-files.ts';
import { bytesAt, readStored } from './stored.ts';

const STAMP = '.stamp.json';
const SOURCE = 'source';
const GRADING = ['result.json', 'evidence.json'] as const;

export type Reports = Record<'report.md' | 'report.html', string>;

/** `key` stands for everything that the result depends on. Without one, the result is not to be used again. */
export function saveGrading(own: OwnFiles, files: JsonFiles, key: string | undefined): void {
  const { folder } = own;
  rmSync(join(folder, STAMP), { force: true, recursive: true });
  const stamp = { key, files: hashOf(GRADING.map((name) => files[name])) };
  own.write(files);
  if (key) writeFiles(folder, { [STAMP]: JSON.stringify(stamp) });
}

/** An earlier run's result under the same key. */
export function earlierResult(folder: string, key: string): Result | undefined {
  const stamp = readStored(z.object({ key: z.literal(key), files: z.string() }), folder, STAMP);
  if (!stamp) return undefined;
  const files = GRADING.map((name) => bytesAt(folder, name) ?? '');
  return hashOf(files) === stamp.files ? JSON.parse(String(files[0])) : undefined;
}

/** Reports are made afresh on each run, since they show names and overrides too. */
export function saveReports(own: OwnFiles, reports: Reports, source: Map<string, string>): void {
  const copies = Object.fromEntries(
    [...source].map(([path, text]) => [[SOURCE, ...path.split('/').map(diskName)].join('/'), text]),
  );
  const outdated = own.names.filter((name) => name.startsWith(`${SOURCE}/`) && !(name in copies));
  own.remove(outdated);
  if (outdated.length > 0) removeEmptyFolders(join(own.folder, SOURCE));
  own.write({ ...reports, ...copies });
}

/** Takes away an earlier grading that no longer stands. Files that toolgrade did not write stay. */
export function clearGrading(own: OwnFiles): void {
  rmSync(join(own.folder, STAMP), { recursive: true, force: true });
  own.remove(own.names);
  removeEmptyFolders(own.folder);
}

function removeEmptyFolders(folder: string): void {
  if (!existsSync(folder)) return;
  for (const child of readdirSync(folder, { withFileTypes: true }))
    if (child.isDirectory()) removeEmptyFolders(join(folder, child.name));
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
