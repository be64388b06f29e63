// What every TypeScript submission's process needs, built once: the driver, and the packages that learners may import.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { packagePath } from '../../base/package.ts';
import { scratchFolder } from '../../base/scratch.ts';

const CLIENTS = ['openai', '@anthropic-ai/sdk'];
export const PACKAGES = ['ollama', ...CLIENTS, 'ajv', 'dotenv', 'chalk', 'execa'];

const COMMON = { bundle: true, platform: 'node', format: 'cjs', logLevel: 'silent', tsconfigRaw: '{}' } as const;

let kit: Promise<string> | undefined;
const vendored = new Map<string, Promise<boolean>>();

/** The folder that holds `driver.cjs`. */
export function driverKit(): Promise<string> {
  kit ??= (async () => {
    const folder = scratchFolder('kit');
    const entryPoints = [packagePath('graders/run/typescript/driver/main.ts')];
    await build({ ...COMMON, entryPoints, outfile: join(folder, 'driver.cjs'), banner: { js: '"use strict";' } });
    return folder;
  })();
  return kit;
}

/** Puts a package, or a path inside one, where the driver will find it. False if learners may not import it. */
export function vendor(specifier: string): Promise<boolean> {
  const isAllowed = PACKAGES.some((name) => specifier === name || specifier.startsWith(`${name}/`));
  if (!isAllowed || !/^[@\w][\w./-]*$/.test(specifier) || specifier.includes('..')) return Promise.resolve(false);
  const built = vendored.get(specifier) ?? buildPackage(specifier);
  vendored.set(specifier, built);
  return built;
}

/** Writes the package as a function that returns its exports, and V8's compiled code for that beside it. */
async function buildPackage(specifier: string): Promise<boolean> {
  const stdin = { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir: packagePath() };
  const conditions = ['import'].filter(() => specifier === 'execa');
  const options = {
    ...COMMON,
    stdin,
    conditions,
    write: false,
    minifyWhitespace: true,
    legalComments: 'none',
  } as const;
  const bundled = await build(options).catch(() => undefined);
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
