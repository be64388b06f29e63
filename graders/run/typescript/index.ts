import { join } from 'node:path';
import { LIMITS, MB } from '../../base/limits.ts';
import type { Language, Unit } from '../language.ts';
import type { SpyOrder } from '../protocol.ts';
import { type Launch, NODE_FILES } from '../sandbox/sandbox.ts';
import { EMPTY_NODE_PROGRAM } from '../sandbox/select.ts';
import { type Bundling, bundle, soundFiles } from './bundle.ts';
import { driverKit, installedManifest, PACKAGES, vendor } from './kit.ts';
import { findModule } from './resolve.ts';
import { warmUp } from './warm-up.ts';

const CONTROL = `import { writeFileSync } from 'node:fs';
export async function control(): Promise<number> {
  writeFileSync('control.txt', 'x'.repeat(${MB}));
  return (await fetch('http://localhost:11434/api/version')).status;
}`;

export const typescript: Language = {
  packages: PACKAGES,
  control: { file: 'control.ts', source: CONTROL },
  warmUp,
  words: (packages) => ({
    id: 'typescript',
    language: 'TypeScript',
    fieldOf: (expression, key) => `${expression}.${key}`,
    throw: 'throw',
    interpolationRule: 'after a $, and between backticks in place of quotes',
    argumentsRule: 'A tool takes one object that holds all of its arguments',
    exportRule: 'The grader imports it by that exact name, so it needs the export keyword',
    parse: 'JSON.parse',
    stringify: 'JSON.stringify',
    object: 'an object',
    print: 'console.log',
    evaluators: 'eval or new Function',
    exit: 'process.exit',
    packages: `Node's own modules and ${[...PACKAGES, ...packages].join(', ')}`,
  }),

  environment: async ({ packages, packageFolder }) =>
    [process.version, ...[...PACKAGES, ...packages].map((name) => installedManifest(name, packageFolder))].join(),

  async prepare(submission, { packages, packageFolder }) {
    const kit = await driverKit();
    let importable: Promise<string[]> | undefined;
    const bundling: Bundling = {
      submission,
      vendor: (specifier) => vendor(specifier, packages, packageFolder),
      importable() {
        importable ??= soundFiles(bundling);
        return importable;
      },
      filesUsed: new Set(),
      requireCalls: [],
    };
    const units = new Map<string, Promise<Unit>>();

    async function unit(file: string, spies: SpyOrder[]): Promise<Unit> {
      // A spied file that does not build fails only the files that import it themselves.
      const canSpy = async (spy: SpyOrder): Promise<SpyOrder | undefined> =>
        submission.files.has(spy.file) && !('failure' in (await unit(spy.file, []))) ? spy : undefined;
      const key = JSON.stringify([file, spies.map((spy) => [spy.file, spy.symbol])]);
      const made = units.get(key) ?? Promise.all(spies.map(canSpy)).then((usable) => bundle(bundling, file, usable));
      units.set(key, made);
      return made;
    }

    return {
      startsIn: '.',
      launch: launch(kit),
      emptyProgram: EMPTY_NODE_PROGRAM,
      fileFor: (name) => findModule(submission, name) ?? name,
      unit,
      scriptsUsing: () => [],
      declaration: (symbol) => new RegExp(`(function|const|let|var) ${symbol}\\b`),
      filesUsed: bundling.filesUsed,
      requireCalls: bundling.requireCalls,
    };
  },
};

function launch(kit: string): Launch {
  // On Linux the grader weighs the process instead: any V8 flag voids Node's own code cache, and slows each start.
  const heap = process.platform === 'linux' ? [] : [`--max-old-space-size=${LIMITS.memoryBytes / MB}`];
  const args = ['--no-warnings', ...heap, join(kit, 'driver.cjs')];
  return { command: process.execPath, args, env: {}, reads: [...NODE_FILES, kit] };
}
