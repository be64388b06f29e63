// Computes the key under which a result is cached. The key covers everything that could change a verdict.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { MachineError } from '../../base/errors.ts';
import { stampOfFiles } from '../../base/file-stamps.ts';
import { hashOf } from '../../base/hash.ts';
import { manifest, packagePath } from '../../base/package.ts';
import type { GradeOptions } from '../../grade/grade.ts';
import { languageOptionsOf, languagesIn } from '../../grade/session.ts';
import { programsOfLanguages } from '../../lab/lab.ts';
import { LANGUAGES } from '../../run/languages.ts';
import { findProgram, PROGRAM_PATH } from '../../run/programs.ts';
import { withExpectedNames } from '../../submission/lab-files.ts';
import type { Submission } from '../../submission/submission.ts';

export interface CacheKeys {
  of(submission: Submission): Promise<string>;
  /** False once the lab has read something that no key covers. A result may then not be stored for reuse. */
  areComplete(): boolean;
}

export function cacheKeys(options: GradeOptions): CacheKeys {
  const { course, live = {}, isolation } = options;
  const modes = JSON.stringify([Boolean(live.ollama), live.always, Boolean(live.anthropic), isolation]);
  const programs = stampOfFiles([
    ...PROGRAM_PATH.split(delimiter).flatMap((folder) => (course.lab.programs ?? []).map((name) => join(folder, name))),
    ...programsOfLanguages(course.lab).flatMap((name) => findProgram(name, PROGRAM_PATH.split(delimiter)) ?? []),
  ]);
  const shared = hashOf([graderFingerprint(), course.runHash, course.module?.inputs.hash ?? '', programs, modes]);
  const environments = new Map<string, Promise<string>>();
  return {
    async of(original) {
      const { submission } = withExpectedNames(original, course.files);
      const languageStates = languagesIn(submission, course).map((name) => {
        // A missing interpreter is a known state. After any other failure, the key is one that never matches again.
        const described =
          environments.get(name) ??
          LANGUAGES[name]
            .environment(languageOptionsOf(course, name, options.privatePaths))
            .catch((error: unknown) => (error instanceof MachineError ? error.message : randomUUID()));
        environments.set(name, described);
        return described;
      });
      // Which of two languages counts can depend on whether bonus points do.
      const choice = languageStates.length > 1 && course.settings.countBonus ? 'with bonus' : '';
      return hashOf([shared, submission.hash, choice, ...(await Promise.all(languageStates))]);
    },
    areComplete: () => course.module?.inputs.isComplete ?? true,
  };
}

/** A hash of the grader's source, so that a new release or an edit to a built-in lab invalidates the cache. */
function graderFingerprint(): string {
  const root = fileURLToPath(new URL('../../..', import.meta.url));
  // The drivers and the templates are not compiled, so in an installed package they lie outside `root`.
  const folders = [join(root, 'checks'), join(root, 'graders'), packagePath('graders/run'), packagePath('templates')];
  const sources = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => !name.includes('__pycache__') && statSync(join(folder, name)).isFile())
      .sort()
      .map((name) => readFileSync(join(folder, name))),
  );
  return hashOf([JSON.stringify(manifest), ...sources]);
}
