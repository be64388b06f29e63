import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { zipSync } from 'fflate';
import { read, toolgrade } from './cli.ts';

export const zipOf = (files, options) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(files).map(([path, contents]) => [path, Buffer.from(contents)])),
      options,
    ),
  );

/** Runs `toolgrade class` in `cwd`, and reads what it wrote. */
export async function gradeClass(cwd, args = ['download'], env = {}) {
  const { exitCode, stdout, stderr } = await toolgrade(['class', ...args], { cwd, env });
  const out = join(cwd, 'reports/class');
  if (!existsSync(join(out, 'grades.csv'))) return { exitCode, stdout, stderr };
  const list = parse(read(out, 'grades.csv'), { bom: true, columns: true });
  const rows = Object.fromEntries(list.map((row) => [row.id, row]));
  const scores = Object.fromEntries(list.map(({ id, status, score }) => [id, score === '' ? status : Number(score)]));
  return { exitCode, stdout, stderr, out, rows, scores, report: read(out, 'class.md') };
}
