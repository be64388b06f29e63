// What every TypeScript submission's process needs, built once: the driver, and the packages that learners may import.
import { join } from 'node:path';
import { build } from 'esbuild';
import { packagePath } from '../../package.ts';
import { scratchFolder } from '../scratch.ts';

export const PACKAGES = ['ollama', 'openai', '@anthropic-ai/sdk', 'ajv', 'dotenv', 'chalk', 'execa'];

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

async function buildPackage(specifier: string): Promise<boolean> {
  const outfile = join(await driverKit(), `package-${encodeURIComponent(specifier)}.cjs`);
  const stdin = { contents: `module.exports = require(${JSON.stringify(specifier)});`, resolveDir: packagePath() };
  const conditions = ['import'].filter(() => specifier === 'execa');
  return build({ ...COMMON, stdin, outfile, conditions, minifyWhitespace: true, legalComments: 'none' }).then(
    () => true,
    () => false,
  );
}
