// The files that `init` writes for each platform. None of them comes from `fixtures/`.
import { readdirSync, readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { manifest, packagePath } from '../base/package.ts';
import { jsonFile } from '../base/write.ts';
import { CONFIG_FILE, DEFAULT_SETTINGS, type Settings } from '../course/settings.ts';
import type { PlatformName } from '../platforms/platform.ts';
import { packGrader } from './tarball.ts';

export type Files = Record<string, string | Buffer>;

export const EXECUTABLES = ['setup.sh', 'run_autograder'];
const TARBALL = `toolgrade-${manifest.version}.tgz`;
const UNIX = 3;

const template = (path: string): string => readFileSync(packagePath('templates', path), 'utf8');

export async function handout(platform: PlatformName, settings: Settings): Promise<Files> {
  const tarball = await packGrader();
  if (platform === 'github') return repository(tarball, settings);
  const bundle = {
    ...Object.fromEntries(
      readdirSync(packagePath('templates', platform)).map((name) => [name, template(`${platform}/${name}`)]),
    ),
    'package.json': jsonFile({ private: true, dependencies: { toolgrade: `file:${TARBALL}` } }),
    'requirements.txt': template('requirements.txt'),
    [CONFIG_FILE]: jsonFile(settings),
    [TARBALL]: tarball,
  };
  return platform === 'gradescope' ? { ...bundle, 'autograder.zip': zipOf(bundle) } : bundle;
}

/** The templates' names have no leading dot, because npm leaves some such files out of a package. */
function repository(tarball: Buffer, settings: Settings): Files {
  const starter = readdirSync(packagePath('student'), { withFileTypes: true }).filter(
    (entry) => entry.isFile() && !entry.name.startsWith('.'),
  );
  const hasSettings = JSON.stringify(settings) !== JSON.stringify(DEFAULT_SETTINGS);
  const flags = `--platform github${hasSettings ? ` --config ${CONFIG_FILE}` : ''}`;
  return {
    ...Object.fromEntries(starter.map(({ name }) => [`student/${name}`, readFileSync(packagePath('student', name))])),
    ...Object.fromEntries(
      ['README.md', 'tsconfig.json', 'lab.test.js'].map((name) => [name, template(`learner/${name}.template`)]),
    ),
    'package.json': template('learner/package.json.template').replace('TARBALL', TARBALL),
    'docs/lab.md': readFileSync(packagePath('docs/lab.md')),
    '.gitignore': template('learner/gitignore.template'),
    '.github/workflows/classroom.yml': template('learner/classroom.yml').replace('--platform github', flags),
    'vendor/requirements.txt': template('requirements.txt'),
    [`vendor/${TARBALL}`]: tarball,
    ...(hasSettings && { [CONFIG_FILE]: jsonFile(settings) }),
  };
}

function zipOf(files: Files): Buffer {
  const entries = Object.entries(files).map(([name, contents]) => {
    const mode = EXECUTABLES.includes(name) ? 0o100755 : 0o100644;
    return [name, [Buffer.from(contents), { os: UNIX, attrs: mode << 16 }]];
  });
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}
