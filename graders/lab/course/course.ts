// A course is a lab together with an instructor's settings for it.
import { hashOf } from '../../base/hash.ts';
import { lazy } from '../../base/lazy.ts';
import type { Files } from '../../base/write.ts';
import type { LanguageName } from '../../run/language.ts';
import { LANGUAGES } from '../../run/languages.ts';
import { type LabFiles, labFiles } from '../../submission/lab-files.ts';
import type { Check } from '../check.ts';
import { extraPackagesOf, fileNamesOf, type Lab, languageBindingsOf, type Rubric } from '../lab.ts';
import type { LabModule } from './lab-module.ts';
import type { Settings } from './settings.ts';

export interface Course {
  lab: Lab;
  settings: Settings;
  /** The lab's checks in order, without those that the settings drop, and with any points that the settings change. */
  checks: Check[];
  files: LabFiles;
  /** Set if the lab is the course's own. */
  module?: LabModule;
  /**
   * A hash of everything in the course that affects a result: the lab, a lab module's code, and the grading settings.
   */
  hash: string;
  /** Like `hash`, but it stays the same when only the points that the settings give to checks change. */
  runHash: string;
}

/** `builtIn` lists the labs that come with toolgrade, so that files which belong to another lab can be recognised. */
export function createCourse(lab: Lab, settings: Settings, builtIn: (() => Lab)[], module?: LabModule): Course {
  const { points, timeLimitSeconds, model } = settings;
  const checks = lab.checks
    .filter(({ id }) => points[id] !== 0)
    .map((check) => ({ ...check, points: points[check.id] ?? check.points }));
  let starters: Files[] | undefined;
  function starterOf(name: string): string[] {
    starters ??= languageBindingsOf(lab).map(([language, { starter }]) =>
      starter(rubricOf({ lab, checks, settings }, language)),
    );
    return starters.flatMap((starter) => starter[name]?.toString() ?? []);
  }
  // A custom lab's helper file may have the same name as a built-in lab's file, so with a custom lab no file is treated
  // as belonging to another lab.
  const others = module ? [] : builtIn;
  const files = labFiles(
    fileNamesOf(lab),
    lazy(() => Object.fromEntries(others.map((other) => [other().id, fileNamesOf(other())]))),
    starterOf,
    Object.values(lab.languages.python?.parts ?? {}),
  );
  // The hashes identify a custom lab by its code, and a built-in one by its id. The default lab adds nothing to them.
  const whichLab = module ? [module.code] : lab === builtIn[0]?.() ? [] : [lab.id];
  const hash = hashOf([JSON.stringify([Object.entries(points).sort(), timeLimitSeconds, model]), ...whichLab]);
  const runHash = hashOf([JSON.stringify([checks.map(({ id }) => id), timeLimitSeconds, model]), ...whichLab]);
  return { lab, settings, checks, files, module, hash, runHash };
}

/** The checks, packages and model from which a handout and starter code in `language` are generated. */
export const rubricOf = (
  { lab, checks, settings }: Pick<Course, 'lab' | 'checks' | 'settings'>,
  language: LanguageName,
): Rubric => ({
  title: lab.title,
  checks,
  packages: [...LANGUAGES[language].packages, ...extraPackagesOf(lab.languages[language], language)],
  model: settings.model,
});
