import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { writeFiles } from '../base/write.ts';
import { grade } from '../index.ts';
import { EXECUTABLES, handout } from '../init/handouts.ts';
import type { PlatformName } from '../platforms/platform.ts';
import { print, warn } from './console.ts';
import { courseFrom } from './options.ts';

const NEXT = {
  github: 'Run npm install there, and commit all of it as the template repository.',
  classroom50: "Use these files as the assignment's autograder, and set its runtime.node to 20.19 or later.",
  gradescope: "Upload autograder.zip as the assignment's autograder.",
};

export async function initCommand(
  folder: string,
  { platform, config }: { platform: PlatformName; config?: string },
): Promise<number> {
  const files = await handout(platform, courseFrom({ config }).settings);
  const taken = Object.keys(files).filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0)
    throw new InputError(`Nothing was written, because that would overwrite these in ${folder}: ${taken.join(', ')}`);
  // An instructor who tried the lab in their own checkout would otherwise hand out their answers unawares.
  const { score } = await grade(packagePath('student'));
  if (score) warn(`Warning: the starter that is handed out, ${packagePath('student')}, already scores ${score}.`);
  writeFiles(folder, files);
  for (const name of EXECUTABLES.filter((each) => each in files)) chmodSync(join(folder, name), 0o755);
  print(`Wrote ${Object.keys(files).length} files to ${folder}. ${NEXT[platform]}`);
  return 0;
}
