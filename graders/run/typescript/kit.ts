// What every TypeScript submission's process needs, built once: the driver, and the packages that learners may import.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { MachineError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { scratchFolder } from '../../base/scratch.ts';

const CLIENTS = ['openai', '@anthropic-ai/sdk'];
export const PACKAGES = ['ollama', ...CLIENTS, 'zod', 'ajv', 'dotenv', 'chalk', 'execa'];

const COMMON = { bundle: true, platform: 'node', format: 'cjs', logLevel: 'silent', tsconfigRaw: '{}' } as const;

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
    const entryPoints = [packagePath('graders/run/typescript/driver/main.ts')];
    await build({ ...COMMON, entryPoints, outfile: join(folder, 'driver.cjs'), banner: { js: '"use strict";' } });
    return folder;
  });

/**
 * Puts a package, or a path inside one, where the driver will find it. False if learners may not import it.
 * `labs` are the further packages that the lab allows, which are installed in `labFolder`.
 */
export async function vendor(specifier: string, labs: string[], labFolder = packagePath()): Promise<boolean> {
  const name = [...PACKAGES, ...labs].find((allowed) => specifier === allowed || specifier.startsWith(`${allowed}/`));
  if (!name || !/^[@\w][\w./-]*$/.test(specifier) || specifier.includes('..')) return false;
  const folder = PACKAGES.includes(name) ? packagePath() : labFolder;
  if (await once(specifier, () => buildPackage(specifier, folder))) return true;
  if (specifier === name)
    throw new MachineError(
      `The lab allows the package ${name}, which is not installed. In ${folder}, run: npm install ${name}`,
    );
  // A path that the package does not have is the learner's mistake, so long as the package is there.
  return !(await vendor(name, labs, labFolder));
}

/** Writes the package as a function that returns its exports, and V8's compiled code for that beside it. */
async function buildPackage(specifier: string, resolveDir: string): Promise<boolean> {
  const stdin = { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir };
  const options = { ...COMMON, stdin, write: false, minifyWhitespace: true, legalComments: 'none' } as const;
  // Some packages offer themselves only to `import`.
  const bundled = await build(options)
    .catch(() => build({ ...options, conditions: ['import'] }))
    .catch((error: unknown) => (error instanceof Error && 'errors' in error ? undefined : Promise.reject(error)));
  if (!bundled) return false;
  const source = `((require, module) => {${bundled.outputFiles[0]?.text}\nreturn module.exports;})`;
  const script = new Script(source);
  // Running it compiles what loading it needs. Only the clients are worth that; dotenv would read the grader's .env.
  if (CLIENTS.includes(specifier)) script.runInThisContext()(createRequire(import.meta.url), {});
  const name = `package-${encodeURIComponent(specifier)}`;
  writeFileSync(join(await driverKit(), `${name}.js`), source);
  writeFileSync(join(await driverKit(), `${name}.cache`), script.createCachedData());
  return true;
}
