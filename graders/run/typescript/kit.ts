// What every TypeScript submission's process needs, built once: the driver, and the packages that learners may import.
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
import { SDK_REQUESTS } from './warm-up.ts';

export const PACKAGES = ['ollama', 'openai', '@anthropic-ai/sdk', 'zod', 'ajv', 'dotenv', 'chalk', 'execa'];

const COMMON = {
  absWorkingDir: packagePath(),
  bundle: true,
  write: false,
  metafile: true,
  platform: 'node',
  format: 'cjs',
  logLevel: 'silent',
  tsconfigRaw: '{}',
} as const;

/** What a build made, and the files that it was made from. */
interface Built {
  parts: Buffer[];
  inputs: string[];
}

/** esbuild also lists what is not a file, such as `<stdin>` and `(disabled):fs`. */
const inputsOf = ({ inputs }: Metafile): string[] =>
  Object.keys(inputs).flatMap((path) => (/^[<(]/.test(path) ? [] : resolve(packagePath(), path)));

/** What an earlier start of the grader built, if nothing in it has changed. Programs only ever see a copy of it. */
async function cached(name: string, make: () => Promise<Built | undefined>): Promise<Buffer[] | undefined> {
  const entry = new CacheEntry(fileURLToPath(import.meta.url), name);
  const kept = entry.read();
  if (kept) return kept;
  const made = await make();
  if (made) entry.write(made.parts, made.inputs);
  return made?.parts;
}

const built = new Map<string, Promise<unknown>>();

/** A build that failed, as on a full disk, is tried again by the next submission that needs it. */
function once<Value>(key: string, make: () => Promise<Value>): Promise<Value> {
  if (!built.has(key)) {
    const making = make();
    making.catch(() => built.delete(key));
    built.set(key, making);
  }
  return built.get(key) as Promise<Value>;
}

/** The folder that holds `driver.cjs`. */
export const driverKit = (): Promise<string> =>
  once('the driver', async () => {
    const folder = scratchFolder('kit');
    const [source = ''] = (await cached('the driver', buildDriver)) ?? [];
    writeReadable(join(folder, 'driver.cjs'), source);
    return folder;
  });

async function buildDriver(): Promise<Built> {
  const entryPoints = [packagePath('graders/run/typescript/driver/main.ts')];
  const { outputFiles, metafile } = await build({ ...COMMON, entryPoints, banner: { js: '"use strict";' } });
  return { parts: outputFiles.map(({ text }) => Buffer.from(text)), inputs: inputsOf(metafile) };
}

/**
 * Puts a package, or a path inside one, where the driver will find it. False if learners may not import it.
 * `labs` are the further packages that the lab allows, which are installed in `labFolder`.
 */
export async function vendor(specifier: string, labs: string[], labFolder = packagePath()): Promise<boolean> {
  const name = [...PACKAGES, ...labs].find((allowed) => specifier === allowed || specifier.startsWith(`${allowed}/`));
  if (!name || !/^[@\w][\w./-]*$/.test(specifier) || specifier.includes('..')) return false;
  const folder = PACKAGES.includes(name) ? packagePath() : labFolder;
  if (await once(specifier, () => writePackage(specifier, folder, specifier === name))) return true;
  if (specifier === name)
    throw new MachineError(
      `The lab allows the package ${name}, which is not installed. In ${folder}, run: npm install ${name}`,
    );
  // A path that the package does not have is the learner's mistake, so long as the package is there.
  return !(await vendor(name, labs, labFolder));
}

/** The text of a package's `package.json`, which its `exports` may keep `require.resolve` from finding. */
export function installedManifest(name: string, labFolder = packagePath()): string {
  const from = join(PACKAGES.includes(name) ? packagePath() : labFolder, 'package.json');
  const paths = (createRequire(from).resolve.paths(name) ?? []).map((folder) => join(folder, name, 'package.json'));
  const path = paths.find((each) => existsSync(each));
  return path ? readFileSync(path, 'utf8') : '';
}

/** Writes the package as a function that returns its exports, in the UTF-16 that V8 need not decode, and V8's compiled code for that beside it. */
async function writePackage(specifier: string, folder: string, isWhole: boolean): Promise<boolean> {
  const make = (): Promise<Built | undefined> => buildPackage(specifier, folder);
  // Learners choose the paths inside a package, so those could fill the cache.
  const [source, compiled] = (isWhole ? await cached(`${specifier} in ${folder}`, make) : (await make())?.parts) ?? [];
  if (!source || !compiled) return false;
  const path = join(await driverKit(), `package-${encodeURIComponent(specifier)}`);
  writeReadable(`${path}.js`, source);
  writeReadable(`${path}.cache`, compiled);
  return true;
}

async function buildPackage(specifier: string, resolveDir: string): Promise<Built | undefined> {
  const stdin = { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir };
  const options = { ...COMMON, stdin, minifyWhitespace: true, legalComments: 'none' } as const;
  // Some packages offer themselves only to `import`.
  const bundled = await build(options)
    .catch(() => build({ ...options, conditions: ['import'] }))
    .catch((error: unknown) => (error instanceof Error && 'errors' in error ? undefined : Promise.reject(error)));
  if (!bundled) return undefined;
  const source = `((require, module) => {${bundled.outputFiles[0]?.text}\nreturn module.exports;})`;
  const script = new Script(source);
  await exercise(script, SDK_REQUESTS[specifier]);
  return { parts: [Buffer.from(source, 'utf16le'), script.createCachedData()], inputs: inputsOf(bundled.metafile) };
}

/** Using a package compiles what its use needs. Only the SDKs are worth that; dotenv would read the grader's .env. */
async function exercise(script: Script, request: string | undefined): Promise<void> {
  if (!request) return;
  const sdk: unknown = script.runInThisContext()(createRequire(import.meta.url), {});
  try {
    await runInThisContext(request)(sdk, async () => Response.json({}));
  } catch {
    // An SDK reads its settings from the grader's environment, and may refuse them. Less is then compiled ahead.
  }
}
