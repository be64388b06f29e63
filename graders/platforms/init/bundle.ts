// Builds the autograder that an instructor uploads to Gradescope or Classroom 50. One bundle grades all of a lab's
// languages.
import { readdirSync } from 'node:fs';
import { zipSync } from 'fflate';
import { packagePath } from '../../base/package.ts';
import { type Files, jsonFile } from '../../base/write.ts';
import { readPackageFile } from '../../lab/authoring/templates.ts';
import type { Course } from '../../lab/course/course.ts';
import { CONFIG_FILE } from '../../lab/course/settings.ts';
import { packagesOf } from './packages.ts';
import { vendoredFilesFor } from './vendored-files.ts';

export const EXECUTABLE_FILE_NAMES = ['setup.sh', 'run_autograder'];
/** The zip format's code for Unix. Without it, unzip ignores the files' permissions. */
const ZIP_OS_UNIX = 3;

export async function platformBundleFiles(platform: 'classroom50' | 'gradescope', course: Course): Promise<Files> {
  const packages = packagesOf(course, 'all');
  const { files, graderSpecifier, settings } = await vendoredFilesFor(course, '.', packages);
  const scripts = readdirSync(packagePath('templates', platform), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => [name, readPackageFile(`templates/${platform}/${name}`)]);
  const bundle: Files = {
    ...Object.fromEntries(scripts),
    ...files,
    'package.json': jsonFile({ private: true, dependencies: { ...packages.npm, toolgrade: graderSpecifier } }),
    [CONFIG_FILE]: jsonFile(settings),
  };
  return platform === 'gradescope' ? { ...bundle, 'autograder.zip': createZip(bundle) } : bundle;
}

function createZip(files: Files): Buffer {
  const entries = Object.entries(files).map(([name, contents]) => {
    const mode = EXECUTABLE_FILE_NAMES.includes(name) ? 0o100755 : 0o100644;
    // A zip entry keeps the Unix mode in the upper 16 bits of its attributes.
    return [name, [Buffer.from(contents), { os: ZIP_OS_UNIX, attrs: mode << 16 }]];
  });
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}
