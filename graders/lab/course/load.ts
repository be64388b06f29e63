// Builds the course from the command-line flags and the settings file.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { unknownNameMessage } from '../../base/show.ts';
import type { Lab } from '../lab.ts';
import { type Course, createCourse } from './course.ts';
import { loadLabModule } from './lab-module.ts';
import { CONFIG_FILE, DEFAULT_SETTINGS, readSettings, type Settings, validatePoints } from './settings.ts';

/** The labs and the importable modules that ship with toolgrade. */
export interface BuiltInLabs {
  /** Each gives a built-in lab, which is declared on the first call. The first is used if no lab is named. */
  labs: [() => Lab, ...(() => Lab)[]];
  /** The modules that a course's own lab may import, by their names. */
  entries: Record<string, unknown>;
}

/** The command-line flags that choose a course. Each takes precedence over the settings file. */
export interface CourseChoice {
  config?: string;
  lab?: string;
  model?: string;
  python?: string;
}

export const isModulePath = (lab: string): boolean => /[./\\]/.test(lab);

/** The settings file that the user named, or else the one in the current folder, if there is one. */
export const findSettingsFile = ({ config }: CourseChoice): string | undefined =>
  config ?? (existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined);

export function loadCourse(catalogue: BuiltInLabs, choice: CourseChoice, settingsFile: string | undefined): Course {
  const fromFile: Settings =
    settingsFile === undefined
      ? DEFAULT_SETTINGS
      : withResolvedPaths(dirname(settingsFile), readSettings(settingsFile));
  const {
    lab = fromFile.lab,
    model = fromFile.model,
    python = process.env.TOOLGRADE_PYTHON || fromFile.python,
  } = choice;
  // The current folder may be a learner's, so a settings file may name code to run only if --config names that file.
  const codeNamedInFile = [
    lab && !choice.lab && isModulePath(lab) && 'a lab module',
    python && python === fromFile.python && !choice.python && 'an interpreter',
  ].find(Boolean);
  if (codeNamedInFile && choice.config === undefined) {
    throw new InputError(
      `${CONFIG_FILE} names ${codeNamedInFile}, which would run outside the sandbox. If you trust this file, pass --config ${CONFIG_FILE}`,
    );
  }
  return courseWith(catalogue, { ...fromFile, lab, model, python }, settingsFile);
}

/** `source` is the name of the settings in error messages, such as their file's path. */
export function courseWith({ labs, entries }: BuiltInLabs, settings: Settings, source = 'settings'): Course {
  const { lab: name = labs[0]().id } = settings;
  const { lab, module } = isModulePath(name)
    ? loadLabModule(name, entries)
    : { lab: labs.find((each) => each().id === name)?.(), module: undefined };
  if (!lab) {
    const ids = labs.map((each) => each().id);
    throw new InputError(`${unknownNameMessage('lab', name, ids)} A module is named by its path, such as ./lab.ts`);
  }
  validatePoints(settings, lab.checks, source);
  return createCourse(lab, settings, labs, module);
}

/**
 * Resolves the paths in the settings against `folder`, the settings file's own, so that the current folder does not
 * matter.
 */
function withResolvedPaths(folder: string, settings: Settings): Settings {
  const from = (path: string | undefined): string | undefined => path && resolve(folder, path);
  const { lab, python, roster, overrides, gradebook, fixes } = settings;
  const interpreterAt = (name: string): string => (/^\.|[/\\]/.test(name) ? resolve(folder, name) : name);
  return {
    ...settings,
    lab: lab && isModulePath(lab) ? from(lab) : lab,
    python: python && [python].flat().map(interpreterAt),
    roster: from(roster),
    overrides: overrides && [overrides].flat().map((path) => resolve(folder, path)),
    gradebook: from(gradebook),
    fixes: from(fixes),
  };
}
