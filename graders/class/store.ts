// The output folder as a cache. A learner's stamp is removed first and written last, so a kill leaves no half-truth.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hashOf } from '../base/hash.ts';
import { manifest } from '../base/package.ts';
import { writeFiles } from '../base/write.ts';
import type { Grading } from '../grading/grade.ts';
import { gradingFiles } from '../render/files.ts';
import { quotedReflection } from '../render/report.ts';
import type { Row, Summary } from './row.ts';

const STAMP = '.stamp.json';
const SCORES = '.scores.json';

interface Stamp {
  /** Everything that the result depends on. */
  key: string;
  /** What the report says besides the result. */
  preface: string;
  summary: Summary;
}

/** The cache is only ever a shortcut, so a file that cannot be read is the same as none. */
function readStored<Value>(...path: string[]): Value | undefined {
  try {
    return JSON.parse(readFileSync(join(...path), 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Changes when the grader does, be it by a new release or an instructor's edit to a check. */
export function graderFingerprint(): string {
  const root = fileURLToPath(new URL('../..', import.meta.url));
  const sources = ['checks', 'graders'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.([jt]s|py)$/.test(name))
      .sort()
      .map((name) => readFileSync(join(root, folder, name))),
  );
  return hashOf([manifest.version, ...sources]);
}

export function save(folder: string, key: string, preface: string, grading: Grading): Summary {
  const { score, maxScore, bonus, maxBonus, checks } = grading.result;
  const summary = {
    ...{ score, maxScore, bonus, maxBonus, reflection: quotedReflection(grading.evidence?.reflection ?? null) },
    checks: checks.map(({ id, status, points, mistake }) => ({ id, status, points, mistake })),
  };
  rmSync(join(folder, STAMP), { force: true });
  const stamp = JSON.stringify({ key, preface, summary } satisfies Stamp);
  // The grader's own fault is tried again on the next run.
  writeFiles(folder, { ...gradingFiles(grading, preface), ...(score === null ? {} : { [STAMP]: stamp }) });
  // Parsed again so that no slice of a string keeps a whole submission in memory.
  return (JSON.parse(stamp) as Stamp).summary;
}

/** An earlier run's result under the same key. Its report is written again if only the preface has changed. */
export function reuse(folder: string, key: string, prefaceFor: (summary: Summary) => string): Summary | undefined {
  const stamp = readStored<Stamp>(folder, STAMP);
  const isWhole = ['result.json', 'evidence.json', 'report.md'].every((name) => existsSync(join(folder, name)));
  if (stamp?.key !== key || !isWhole) return undefined;
  const preface = prefaceFor(stamp.summary);
  if (preface === stamp.preface) return stamp.summary;
  const result = readStored<Grading['result']>(folder, 'result.json');
  const evidence = readStored<Grading['evidence']>(folder, 'evidence.json');
  return result && evidence ? save(folder, key, preface, { result, evidence }) : undefined;
}

/** Records each learner's standing, and says whose differs from that of the last run that finished. */
export function recordScores(out: string, rows: Row[]): string[] {
  const before = new Map(readStored<[string, string][]>(out, SCORES));
  const now = rows.map(
    ({ id, status, score, result }) =>
      [id, score === undefined ? status : `${score} (bonus ${result?.bonus})`] as const,
  );
  writeFiles(out, { [SCORES]: JSON.stringify(now) });
  return now.flatMap(([id, standing]) =>
    (before.get(id) ?? standing) === standing ? [] : `${id}: ${before.get(id)} → ${standing}`,
  );
}
