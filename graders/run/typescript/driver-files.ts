// Bundles the driver, which is the grader's code inside a learner's Node process, into a folder that all of them share.
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Metafile } from 'esbuild';
import { CacheEntry } from '../../base/cache.cjs';
import { computeOnce } from '../../base/compute-once.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { packagePath } from '../../base/package.ts';
import { scratchFolder, writeReadable } from '../../base/scratch.ts';
import type { LaunchSpec } from '../sandbox/sandbox.ts';

/**
 * On Linux the grader measures the process's memory instead of limiting its heap, because with any V8 flag Node cannot
 * use the cached code of its own modules, which slows each start.
 */
export const DRIVER_NODE_FLAGS = [
  '--no-warnings',
  ...(process.platform === 'linux' ? [] : [`--max-old-space-size=${LIMITS.memoryBytes / MB}`]),
];

export const BUILD_OPTIONS = {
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
export interface BuildOutput {
  buffers: Buffer[];
  inputs: string[];
}

/** Lists a build's input files, without esbuild's virtual inputs such as `<stdin>` and `(disabled):fs`. */
export const listInputsOfBuild = ({ inputs }: Metafile): string[] =>
  Object.keys(inputs).flatMap((path) => (/^[<(]/.test(path) ? [] : resolve(packagePath(), path)));

/**
 * Reads a build from the disk cache, or else makes it and caches it. Submissions are given a copy, never the cache
 * itself. `builderUrl` is the module that defines `make`, so that an edit to it invalidates the build.
 */
export async function withDiskCache(
  builderUrl: string,
  name: string,
  make: () => Promise<BuildOutput | undefined>,
): Promise<Buffer[] | undefined> {
  const entry = new CacheEntry(fileURLToPath(builderUrl), name);
  const hit = entry.read();
  if (hit) return hit;
  const output = await make();
  if (output) entry.write(output.buffers, [...output.inputs, fileURLToPath(import.meta.url)]);
  return output?.buffers;
}

let folder: string | undefined;

/** Holds the driver's files. `packages.ts` adds the npm packages to it. */
export function driverFolder(): string {
  folder ??= scratchFolder('driver');
  return folder;
}

/** Builds one of the entry points in `driver/`, and returns the path of the result. */
export const driverFile = (name: 'main' | 'supervisor' | 'preload' | 'spy-loader'): Promise<string> =>
  computeOnce(`the driver's ${name}`, async () => {
    const path = join(driverFolder(), `${name}.cjs`);
    const [source = ''] = (await withDiskCache(import.meta.url, name, () => buildDriver(name))) ?? [];
    writeReadable(path, source);
    return path;
  });

export async function nodeLaunchSpec(name: 'main' | 'supervisor'): Promise<LaunchSpec> {
  return { command: process.execPath, args: [...DRIVER_NODE_FLAGS, await driverFile(name)], env: {}, reads: [] };
}

async function buildDriver(name: string): Promise<BuildOutput> {
  const entryPoints = [packagePath(`graders/run/typescript/driver/${name}.ts`)];
  const { outputFiles, metafile } = await build({ ...BUILD_OPTIONS, entryPoints, banner: { js: '"use strict";' } });
  return { buffers: outputFiles.map(({ text }) => Buffer.from(text)), inputs: listInputsOfBuild(metafile) };
}
