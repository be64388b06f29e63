// Bundles the npm packages that learners may import, each into one file in a folder that their process reads.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { computeOnce } from '../../base/compute-once.ts';
import { MachineError } from '../../base/errors.ts';
import { asObject, parseJson } from '../../base/json.ts';
import { packagePath } from '../../base/package.ts';
import { removeFolder, scratchFolder, writeReadable } from '../../base/scratch.ts';
import type { LanguageOptions } from '../language.ts';
import {
  BUILD_OPTIONS,
  type BuildOutput,
  DRIVER_NODE_FLAGS,
  driverFolder,
  listInputsOfBuild,
  withDiskCache,
} from './driver-files.ts';
import { type ImportKind, packageFileName } from './resolve.ts';
import { SDK_WARM_UP_SOURCES } from './warm-up.ts';

export const DEFAULT_NPM_PACKAGES = ['ollama', 'openai', '@anthropic-ai/sdk', 'zod', 'ajv', 'dotenv', 'chalk', 'execa'];

const CODE_CACHE_WRITER = packagePath('graders/run/typescript/driver/write-code-cache.cjs');

interface PackageBuild {
  /** A package's name, a subpath of one, or the path of a file. */
  entry: string;
  kind: ImportKind;
  /** The folder from which `entry` is resolved. */
  folder: string;
}

const installFolderOf = (name: string, labFolder = packagePath()): string =>
  DEFAULT_NPM_PACKAGES.includes(name) ? packagePath() : labFolder;

/** Makes an npm package, or a subpath of one, available to the driver. Returns false if learners may not import it. */
export async function providePackage(specifier: string, kind: ImportKind, lab: LanguageOptions): Promise<boolean> {
  const name = [...DEFAULT_NPM_PACKAGES, ...lab.packages].find(
    (allowed) => specifier === allowed || specifier.startsWith(`${allowed}/`),
  );
  if (!name || !/^[@\w][\w./-]*$/.test(specifier) || specifier.includes('..')) return false;
  const folder = installFolderOf(name, lab.packageFolder);
  // Subpaths are not cached on disk, because learners choose them and could fill the cache.
  if (await writePackage(specifier, { entry: specifier, kind, folder }, specifier === name)) return true;
  if (specifier === name)
    throw new MachineError(
      `The lab allows the package ${name}, which is not installed. In ${folder}, run: npm install ${name}`,
    );
  // A subpath that does not exist is the learner's mistake. This call throws if the whole package is missing instead.
  await providePackage(name, kind, lab);
  return false;
}

/**
 * The packages that learners may import, the grader's own `tools`, and all that these depend on: each one's name, by its
 * folder.
 */
export function installedPackages({ packages, packageFolder }: LanguageOptions, tools: string[]): Map<string, string> {
  const folders = new Map<string, string>();
  function add(name: string, from: string): void {
    // `require.resolve` cannot be used, because the package's `exports` may hide its `package.json`.
    const searched = createRequire(join(from, 'package.json')).resolve.paths(`${name}/`) ?? [];
    const found = searched.map((path) => join(path, name)).find((path) => existsSync(path));
    const folder = found && realpathSync(found);
    if (!folder || folders.has(folder)) return;
    folders.set(folder, name);
    const file = join(folder, 'package.json');
    const manifest = asObject(existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : {});
    for (const kind of ['dependencies', 'optionalDependencies', 'peerDependencies'])
      for (const dependency of Object.keys(asObject(manifest[kind]))) add(dependency, folder);
  }
  for (const name of [...DEFAULT_NPM_PACKAGES, ...packages]) add(name, installFolderOf(name, packageFolder));
  for (const name of tools) add(name, packagePath());
  return folders;
}

/**
 * Writes two files: the package as a function that returns its exports, and V8's code cache for that function. On Node
 * 22 the cache takes a ninth off the time of a class that uses an SDK. Returns false if the package cannot be bundled.
 */
function writePackage(specifier: string, wanted: PackageBuild, isCachedOnDisk: boolean): Promise<boolean> {
  const key = JSON.stringify(wanted);
  const make = (): Promise<BuildOutput | undefined> => buildPackage(wanted);
  return computeOnce(key, async () => {
    const buffers = isCachedOnDisk ? await withDiskCache(import.meta.url, key, make) : (await make())?.buffers;
    const [source, codeCache] = buffers ?? [];
    if (!source || !codeCache) return false;
    const path = join(driverFolder(), packageFileName(specifier, wanted.kind));
    writeReadable(`${path}.js`, source);
    writeReadable(`${path}.cache`, codeCache);
    return true;
  });
}

async function buildPackage(wanted: PackageBuild): Promise<BuildOutput | undefined> {
  // Some packages bundle only one way: they export nothing to `require`, or their ES module has a top-level `await`.
  const otherKind = wanted.kind === 'import' ? 'require' : 'import';
  const bundled = await bundlePackage(wanted)
    .catch(() => bundlePackage({ ...wanted, kind: otherKind }))
    .catch((error: unknown) => (error instanceof Error && 'errors' in error ? undefined : Promise.reject(error)));
  if (!bundled) return undefined;
  const source = `((require, module) => {${bundled.code}\nreturn module.exports;})`;
  const codeCache = await codeCacheOf(source, SDK_WARM_UP_SOURCES[wanted.entry]);
  return { buffers: [Buffer.from(source), codeCache], inputs: [...bundled.inputs, CODE_CACHE_WRITER] };
}

async function bundlePackage({ entry, kind, folder }: PackageBuild): Promise<{ code: string; inputs: string[] }> {
  const name = JSON.stringify(entry);
  // `__esModule` tells the learner's bundle that `default` is the default export, and not the whole object.
  const contents =
    kind === 'import'
      ? `import * as all from ${name};
         module.exports = '__esModule' in all ? all : Object.defineProperty(all, '__esModule', { value: true });`
      : `module.exports = require(${name});`;
  const { outputFiles, metafile } = await build({
    ...BUILD_OPTIONS,
    stdin: { contents, resolveDir: folder },
    // An ES module may pass this to `createRequire`, to load Node's own modules.
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(join(folder, 'package.json'))) },
    // Packages are minified because every submission loads them anew. Names are kept because a program may read an
    // error's class name.
    minify: true,
    keepNames: true,
    legalComments: 'none',
  });
  return { code: outputFiles[0]?.text ?? '', inputs: listInputsOfBuild(metafile) };
}

async function codeCacheOf(source: string, warmUpSource = ''): Promise<Buffer> {
  const folder = scratchFolder('package');
  const path = join(folder, 'package');
  writeFileSync(`${path}.js`, source);
  // The environment is empty because NODE_OPTIONS may hold V8 flags, and an SDK may read its settings from it.
  await promisify(execFile)(process.execPath, [...DRIVER_NODE_FLAGS, CODE_CACHE_WRITER, path, warmUpSource], {
    env: {},
  });
  const codeCache = readFileSync(`${path}.cache`);
  removeFolder(folder);
  return codeCache;
}
