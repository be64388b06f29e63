// What `init` puts in every repository and bundle: the grader, and the course's settings, lab module and packages.
import { posix } from 'node:path';
import type { Files } from '../../base/write.ts';
import { readPackageFile } from '../../lab/authoring/templates.ts';
import type { Course } from '../../lab/course/course.ts';
import type { Settings } from '../../lab/course/settings.ts';
import { programsOfLanguages } from '../../lab/lab.ts';
import { shellWord } from '../../run/steps.ts';
import type { LabPackages } from './packages.ts';
import { packGrader } from './tarball.ts';

export const LAB_MODULE_FILE = 'lab.cjs';
export const PROGRAMS_SCRIPT = 'install-programs.sh';

/** The packages of Debian and Ubuntu that are not named after their program. */
const APT_PACKAGES: Record<string, string> = { go: 'golang-go', java: 'default-jdk', javac: 'default-jdk' };

export interface VendoredFiles {
  files: Files;
  /** What `package.json` gives as the version of toolgrade. */
  graderSpecifier: string;
  /** Only the settings that grading needs. The others refer to the instructor's private files, such as the roster. */
  settings: Settings;
}

export const oneToALine = (items: string[]): string => items.map((item) => `${item}\n`).join('');

/** `folder` is where the files go, relative to `package.json` and the settings. */
export async function vendoredFilesFor(course: Course, folder: string, packages: LabPackages): Promise<VendoredFiles> {
  const { lab, module } = course;
  const { points, timeLimitSeconds, model } = course.settings;
  const inFolder = (name: string): string => posix.join(folder, name);
  // These lines call the shell function `need PROGRAM PACKAGE`, which the script's template defines.
  const needs = programsOfLanguages(lab).map(
    (name) => `need ${shellWord(name)} ${shellWord(APT_PACKAGES[name] ?? name)}`,
  );
  const installer = readPackageFile(`templates/${PROGRAMS_SCRIPT}`) + oneToALine(needs);
  const grader = await packGrader(packages.npm);
  return {
    files: {
      [inFolder(grader.name)]: grader.tarball,
      [inFolder('requirements.txt')]: oneToALine(packages.pip),
      ...(needs.length > 0 && { [inFolder(PROGRAMS_SCRIPT)]: installer }),
      ...(module && { [inFolder(LAB_MODULE_FILE)]: module.code }),
    },
    graderSpecifier: `file:${inFolder(grader.name)}`,
    settings: { lab: module ? `./${inFolder(LAB_MODULE_FILE)}` : lab.id, points, timeLimitSeconds, model },
  };
}
