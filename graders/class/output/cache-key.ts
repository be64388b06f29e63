// Computes the key under which a result is cached. The key covers everything that could change a verdict.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hashOf } from '../../base/hash.ts';
import { manifest, packagePath } from '../../base/package.ts';
import type { GradeOptions } from '../../grading/grade.ts';
import { languageOptionsOf, languagesIn } from '../../grading/session.ts';
import { LANGUAGES } from '../../run/languages.ts';
import type { Submission } from '../../submission/submission.ts';

export type CacheKey = (submission: Submission) => Promise<string>;

export function cacheKeys({ course, live = {}, isolation }: GradeOptions): CacheKey {
  const modes = JSON.stringify([Boolean(live.ollama), live.always, Boolean(live.anthropic), isolation]);
  const shared = hashOf([graderFingerprint(), course.runHash, modes]);
  const environments = new Map<string, Promise<string>>();
  return async (submission) => {
    const used = languagesIn(submission, course).map((name) => {
      // A missing interpreter is ignored here: grading reports it as an error, and errors are not cached.
      const described =
        environments.get(name) ?? LANGUAGES[name].environment(languageOptionsOf(course, name)).catch(() => '');
      environments.set(name, described);
      return described;
    });
    return hashOf([shared, submission.hash, ...(await Promise.all(used))]);
  };
}

/** A hash of the grader's source, so that a new release or an edit to a built-in lab invalidates the cache. */
function graderFingerprint(): string {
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
