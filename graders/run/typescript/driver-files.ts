// Builds the files that every TypeScript submission's process needs, into one shared folder: the driver, and the npm
// packages that learners may import.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInThisContext, Script } from 'node:vm';
import { build, type Metafile } from 'esbuild';
import { CacheEntry } from '../../base/cache.cjs';
import { MachineError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { scratchFolder, writeReadable } from '../../base/scratch.ts';
import { SDK_WARM_UP_SOURCES } from './warm-up.ts';

export const DEFAULT_NPM_PACKAGES = ['ollama', 'openai', '@anthropic-ai/sdk', 'zod', 'ajv', 'dotenv', 'chalk', 'execa'];

const BUILD_OPTIONS = {
  absWorkingDir: packagePath(),
  bundle: true,
  write: false,
  metafile: true,
  platform: 'node',
  format: 'cjs',
  logLevel: 'silent',
  tsconfigRaw: '{}',
} as const;

/** The output of a build, and the files that it was made from. */
interface BuildOutput {
  buffers: Buffer[];
  inputs: string[];
}

/** Lists a build's input files, without esbuild's virtual inputs such as `<stdin>` and `(disabled):fs`. */
const buildInputFiles = ({ inputs }: Metafile): string[] =>
  Object.keys(inputs).flatMap((path) => (/^[<(]/.test(path) ? [] : resolve(packagePath(), path)));

/**
 * Reads a build from the disk cache, or else makes it and caches it. Submissions are given a copy, never the cache
 * itself.
 */
async function withDiskCache(
  name: string,
  make: () => Promise<BuildOutput | undefined>,
): Promise<Buffer[] | undefined> {
  const entry = new CacheEntry(fileURLToPath(import.meta.url), name);
  const hit = entry.read();
  if (hit) return hit;
  const output = await make();
  if (output) entry.write(output.buffers, output.inputs);
  return output?.buffers;
}

const buildCache = new Map<string, Promise<unknown>>();

/** Runs each build once per process. A build that fails, for example on a full disk, is retried by the next caller. */
function buildOnce<Value>(key: string, make: () => Promise<Value>): Promise<Value> {
  if (!buildCache.has(key)) {
    const pending = make();
    pending.catch(() => buildCache.delete(key));
    buildCache.set(key, pending);
  }
  return buildCache.get(key) as Promise<Value>;
}

/** Builds `driver.cjs`, and returns the folder that holds it and the packages. */
export const driverFolder = (): Promise<string> =>
  buildOnce('the driver', async () => {
    const folder = scratchFolder('driver');
    const [source = ''] = (await withDiskCache('the driver', buildDriver)) ?? [];
    writeReadable(join(folder, 'driver.cjs'), source);
    return folder;
  });

async function buildDriver(): Promise<BuildOutput> {
  const entryPoints = [packagePath('graders/run/typescript/driver/main.ts')];
  const { outputFiles, metafile } = await build({ ...BUILD_OPTIONS, entryPoints, banner: { js: '"use strict";' } });
  return { buffers: outputFiles.map(({ text }) => Buffer.from(text)), inputs: buildInputFiles(metafile) };
}

/**
 * Makes an npm package, or a subpath of one, available to the driver. Returns false if learners may not import it.
 * `labPackages` are the extra packages that the lab allows, which are installed in `labFolder`.
 */
export async function providePackage(
  specifier: string,
  labPackages: string[],
  labFolder = packagePath(),
): Promise<boolean> {
  const name = [...DEFAULT_NPM_PACKAGES, ...labPackages].find(
    (allowed) => specifier === allowed || specifier.startsWith(`${allowed}/`),
  );
  if (!name || !/^[@\w][\w./-]*$/.test(specifier) || specifier.includes('..')) return false;
  const folder = DEFAULT_NPM_PACKAGES.includes(name) ? packagePath() : labFolder;
  if (await buildOnce(specifier, () => writePackage(specifier, folder, specifier === name))) return true;
  if (specifier === name)
    throw new MachineError(
      `The lab allows the package ${name}, which is not installed. In ${folder}, run: npm install ${name}`,
    );
  // A subpath that does not exist is the learner's mistake. This call throws if the whole package is missing instead.
  return !(await providePackage(name, labPackages, labFolder));
}

/** Makes the driver's own `vitest` module available to a course's test files. */
export async function provideVitest(): Promise<void> {
  const entry = packagePath('graders/run/typescript/driver/vitest.ts');
  if (!(await buildOnce(entry, () => writePackage('vitest', packagePath(), true, entry))))
    throw new MachineError("Vitest's runner is not installed with toolgrade. Run: npm install");
}

/**
 * Reads a package's `package.json`. `require.resolve` cannot be used, because the package's `exports` may hide that
 * file.
 */
export function readPackageJson(name: string, labFolder = packagePath()): string {
  const from = join(DEFAULT_NPM_PACKAGES.includes(name) ? packagePath() : labFolder, 'package.json');
  const paths = (createRequire(from).resolve.paths(name) ?? []).map((folder) => join(folder, name, 'package.json'));
  const path = paths.find((each) => existsSync(each));
  return path ? readFileSync(path, 'utf8') : '';
}

/**
 * Writes two files: the package as a function that returns its exports, and V8's code cache for that function. The
 * source is in UTF-16, which V8 loads without decoding.
 */
async function writePackage(
  specifier: string,
  folder: string,
  isPackageRoot: boolean,
  entry = specifier,
): Promise<boolean> {
  const make = (): Promise<BuildOutput | undefined> => buildPackage(entry, folder);
  // Subpaths are not cached on disk, because learners choose them and could fill the cache.
  const [source, codeCache] =
    (isPackageRoot ? await withDiskCache(`${entry} in ${folder}`, make) : (await make())?.buffers) ?? [];
  if (!source || !codeCache) return false;
  const path = join(await driverFolder(), `package-${encodeURIComponent(specifier)}`);
  writeReadable(`${path}.js`, source);
  writeReadable(`${path}.cache`, codeCache);
  return true;
}

async function buildPackage(specifier: string, resolveDir: string): Promise<BuildOutput | undefined> {
  const stdin = { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir };
  const options = { ...BUILD_OPTIONS, stdin, minifyWhitespace: true, legalComments: 'none' } as const;
  // Some packages have only an `import` condition in their `exports`.
  const bundled = await build(options)
    .catch(() => build({ ...options, conditions: ['import'] }))
    .catch((error: unknown) => (error instanceof Error && 'errors' in error ? undefined : Promise.reject(error)));
  if (!bundled) return undefined;
  const source = `((require, module) => {${bundled.outputFiles[0]?.text}\nreturn module.exports;})`;
  const script = new Script(source);
  await warmCodeCache(script, SDK_WARM_UP_SOURCES[specifier]);
  return {
    buffers: [Buffer.from(source, 'utf16le'), script.createCachedData()],
    inputs: buildInputFiles(bundled.metafile),
  };
}

/**
 * Sends a fake request through an SDK. V8 compiles a function when it is first called, so this puts the request code
 * into the code cache. Other packages are not run: dotenv, for example, would read the grader's own .env file.
 */
async function warmCodeCache(script: Script, request: string | undefined): Promise<void> {
  if (!request) return;
  const sdk: unknown = script.runInThisContext()(createRequire(import.meta.url), {});
  try {
    await runInThisContext(request)(sdk, async () => Response.json({}));
  } catch {
    // An SDK may reject settings in the grader's environment variables. That only leaves less code in the cache.
  }
}
