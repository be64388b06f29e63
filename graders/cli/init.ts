import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import { scratchFolder } from '../base/scratch.ts';
import { type Files, writeFiles } from '../base/write.ts';
import type { Course } from '../course/course.ts';
import { courseWith, isModule } from '../course/load.ts';
import { CONFIG_FILE, DEFAULT_SETTINGS } from '../course/settings.ts';
import { readSettings } from '../course/settings-schema.ts';
import { bundleFor, EXECUTABLES } from '../init/bundle.ts';
import { MODULE_FILE } from '../init/cargo.ts';
import { filesIn, otherLanguages, repositoryFor } from '../init/repository.ts';
import { type HandedOut, readHandedOut, updateOf } from '../init/update.ts';
import { CATALOGUE } from '../labs.ts';
import type { PlatformName } from '../platforms/platform.ts';
import type { LanguageName } from '../run/language.ts';
import { listed, print, printLines } from './console.ts';
import { courseFrom } from './options.ts';

export interface InitFlags {
  platform: PlatformName;
  config?: string;
  lab?: string;
  language?: LanguageName;
  update?: boolean;
}

const NEXT = {
  github: 'Run npm install there, and follow its README. To hand it out, commit all of it as the template repository.',
  classroom50: "Use these files as the assignment's autograder, and set its runtime.node to 20.19 or later.",
  gradescope: "Upload autograder.zip as the assignment's autograder.",
};

export async function initCommand(folder: string, flags: InitFlags): Promise<number> {
  const { platform } = flags;
  if (platform !== 'github' && (flags.update || flags.language)) {
    const reason = flags.update ? 'Write a new bundle, and upload that.' : 'A bundle grades every language of the lab.';
    throw new InputError(`${flags.update ? '--update' : '--language'} is for the learners' repository. ${reason}`);
  }
  if (flags.update) return update(readHandedOut(folder), flags);

  const course = portable(await instructorsCourse(flags));
  const language = flags.language ?? firstLanguage(course);
  const files =
    platform === 'github' ? filesIn(await repositoryFor(course, language)) : await bundleFor(platform, course);
  writeNew(folder, files);
  print(`Wrote ${Object.keys(files).length} files to ${folder}. ${NEXT[platform]}`);
  for (const { id, name } of platform === 'github' && !flags.language ? otherLanguages(course.lab, language) : []) {
    print(`For a starter and a handout in ${name}, add --language ${id}. The README tells learners so too.`);
  }
  return 0;
}

async function update(handedOut: HandedOut, flags: InitFlags): Promise<number> {
  const { folder, project } = handedOut;
  const course = portable(await courseForUpdate(handedOut, flags));
  const language = flags.language ?? project.toolgrade?.language ?? firstLanguage(course);
  const { files, outdated, changes } = updateOf(handedOut, await repositoryFor(course, language));
  writeFiles(folder, files);
  for (const path of outdated) rmSync(join(folder, path));
  print(`Updated ${folder}, and left student/ alone. Run npm install there, and commit the changes.`);
  printLines(listed('Its settings are now yours, which changed:', changes));
  return 0;
}

const firstLanguage = ({ lab }: Course): LanguageName => Object.keys(lab.languages)[0] as LanguageName;

/** `init` starts no interpreter. Naming one here keeps the one in found settings from being refused. */
const instructorsCourse = ({ config, lab }: InitFlags): Promise<Course> =>
  courseFrom({ config, lab, python: 'unused' });

/** What the instructor does not name stays as it was handed out, so that an update never resets a course by accident. */
async function courseForUpdate({ folder, settings = DEFAULT_SETTINGS }: HandedOut, flags: InitFlags): Promise<Course> {
  const instructors = flags.config ?? (existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined);
  const isLabNamed =
    flags.lab !== undefined || (instructors !== undefined && readSettings(instructors).lab !== undefined);
  if (!isLabNamed && settings.lab && isModule(settings.lab)) {
    throw new InputError(
      `Nothing was written, because ${folder} has a course's own lab module. Name yours with --lab or --config.`,
    );
  }
  const lab = isLabNamed ? flags.lab : settings.lab;
  return instructors
    ? instructorsCourse({ ...flags, lab })
    : courseWith(CATALOGUE, { ...settings, lab }, join(folder, CONFIG_FILE));
}

/** A module travels as one file. One that reads its neighbours as it loads would fail only in the learners' hands. */
function portable(course: Course): Course {
  if (!course.module) return course;
  const elsewhere = scratchFolder('module');
  writeFiles(elsewhere, { [MODULE_FILE]: course.module.code });
  try {
    courseWith(CATALOGUE, { ...course.settings, lab: join(elsewhere, MODULE_FILE) });
  } catch (error) {
    throw new InputError(
      `${course.module.path} does not load away from its folder. Import the files that it needs, and they are handed out with it. ${messageOf(error)}`,
    );
  }
  return course;
}

function writeNew(folder: string, files: Files): void {
  const taken = Object.keys(files).filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0) {
    const advice = taken.includes('lab.test.js') ? '. To refresh a repository, add --update' : '';
    throw new InputError(
      `Nothing was written, because that would overwrite these in ${folder}: ${taken.join(', ')}${advice}`,
    );
  }
  writeFiles(folder, files);
  for (const name of EXECUTABLES.filter((each) => each in files)) chmodSync(join(folder, name), 0o755);
}
