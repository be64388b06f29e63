// TypeScript as a language to grade in. Each file is bundled with its imports, and then loaded by the driver (`main`),
// which is the grader's code in the learner's process. Whole programs are started by the `supervisor` instead.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { stampOfFiles } from '../../base/file-stamps.ts';
import { MB } from '../../base/limits.ts';
import { isCode } from '../../submission/submission.ts';
import type { BuildResult, Language, TestRunner } from '../language.ts';
import type { StackFrame, StoppedOutcome } from '../outcome.ts';
import type { SpyTarget, ThrownError } from '../protocol.ts';
import { optionalPythonRuntime } from '../python/runtime.ts';
import type { Isolation } from '../sandbox/sandbox.ts';
import { EMPTY_NODE_PROGRAM } from '../sandbox/select.ts';
import { placeInTrace } from '../steps.ts';
import { type Launch, withToolchain } from '../toolchain.ts';
import { type BundleContext, bundleSubmission, filesThatBundle } from './bundle.ts';
import { driverFolder, nodeLaunchSpec } from './driver-files.ts';
import { explainThrown } from './explain.ts';
import { DEFAULT_NPM_PACKAGES, installedPackages, providePackage } from './packages.ts';
import { findModule } from './resolve.ts';
import { warmUp } from './warm-up.ts';

/** If this program cannot write a file and reach the mock server, the grading machine is at fault. */
const KNOWN_GOOD_SOURCE = `import { writeFileSync } from 'node:fs';
export async function main(): Promise<number> {
  writeFileSync('written.txt', 'x'.repeat(${MB}));
  return (await fetch('http://localhost:11434/api/version')).status;
}`;

/** Code that names none of these starts no other program, so the slow setup for its children can be skipped. */
const STARTS_PROGRAMS = /child_process|worker_threads|cluster|execa/;

const VITEST: TestRunner = {
  pattern: /\.(test|spec)\.[cm]?[jt]s$/,
  example: 'main.test.ts',
  plan: (files, report) => ({
    command: ['vitest', 'run', '--root=student', '--config=toolgrade.config.mjs', '--configLoader=native'],
    config: {
      'toolgrade.config.mjs': `import { createRequire } from 'node:module';
const { spyModuleFor } = createRequire(import.meta.url)(${JSON.stringify(join(driverFolder(), 'spy-loader.cjs'))});
export default {
  plugins: [{ name: 'spies', enforce: 'pre', load: (id) => spyModuleFor(id, id + '?original') }],
  esbuild: { tsconfigRaw: '{}' },
  css: { postcss: {} },
  test: ${JSON.stringify({ include: files, reporters: ['junit'], outputFile: report, cache: false, fileParallelism: false, testTimeout: 0, disableConsoleIntercept: true })},
};`,
    },
  }),
};

export const typescriptLanguage: Language = {
  packages: DEFAULT_NPM_PACKAGES,
  knownGoodProgram: { file: 'main.ts', source: KNOWN_GOOD_SOURCE },
  warmUp,
  tests: VITEST,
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
    packages: `Node's own modules and ${[...DEFAULT_NPM_PACKAGES, ...packages].join(', ')}`,
  }),

  environment: async (options) =>
    `${process.version} ${stampOfFiles([...installedPackages(options, ['esbuild', 'tsx', 'vitest']).keys()])}`,

  async prepare(submission, options) {
    let importableFiles: Promise<string[]> | undefined;
    const context: BundleContext = {
      submission,
      providePackage: (specifier, kind) => providePackage(specifier, kind, options),
      importableFiles() {
        importableFiles ??= filesThatBundle(context);
        return importableFiles;
      },
      filesUsed: new Set(),
      requireCalls: [],
    };
    const builds = new Map<string, Promise<BuildResult>>();

    /** Bundles `file`, once for each list of `spies`, which are the exports whose calls are recorded. */
    async function buildFile(file: string, spies: SpyTarget[]): Promise<BuildResult> {
      // A file that does not build is not spied on, so its error affects only the files that import it.
      const canSpy = async (spy: SpyTarget): Promise<SpyTarget | undefined> =>
        submission.files.has(spy.file) && !('failure' in (await buildFile(spy.file, []))) ? spy : undefined;
      const key = JSON.stringify([file, spies.map((spy) => [spy.file, spy.symbol])]);
      const pending =
        builds.get(key) ?? Promise.all(spies.map(canSpy)).then((usable) => bundleSubmission(context, file, usable));
      builds.set(key, pending);
      return pending;
    }

    const mentions = (pattern: RegExp): boolean =>
      [...submission.files].some(([path, bytes]) => isCode(path) && pattern.test(bytes.toString()));
    let driverLaunch: Promise<Launch> | undefined;

    async function launchOf(name: 'main' | 'supervisor', isolation: Isolation): Promise<Launch> {
      const startsPrograms = name === 'supervisor' || options.packages.length > 0 || mentions(STARTS_PROGRAMS);
      const mayStartPython = name === 'supervisor' || (startsPrograms && mentions(/python|pytest|\buv\b|\.py\b/));
      const pythonRuntime = mayStartPython ? await optionalPythonRuntime(options) : undefined;
      return withToolchain(await nodeLaunchSpec(name), {
        ...options,
        pythonRuntime,
        needsNpmPackages: startsPrograms,
        isolation,
      });
    }

    return {
      startsIn: '.',
      launch(isolation) {
        driverLaunch ??= launchOf('main', isolation);
        return driverLaunch;
      },
      async forSteps(file, isolation) {
        const launch = await launchOf('supervisor', isolation);
        const missing = options.packages.find((name) => !existsSync(join(launch.nodeModules ?? '', name)));
        if (missing)
          throw new MachineError(
            `The lab allows the package ${missing}, which is not installed. Run: npm install ${missing}`,
          );
        for (const path of submission.files.keys()) if (isCode(path)) context.filesUsed.add(path);
        const framesOf = (stack: string): StackFrame[] =>
          [placeInTrace(stack, (path) => submission.files.has(path)) ?? []].flat();
        const explain = (thrown: ThrownError): StoppedOutcome => explainThrown(thrown, framesOf(thrown.stack));
        return { launch, builtFile: { file, module: {}, framesOf, explain } };
      },
      tests: VITEST,
      emptyProgram: EMPTY_NODE_PROGRAM,
      fileFor: (name) => findModule(submission, name) ?? name,
      build: buildFile,
      scriptsUsing: () => [],
      declaration: (symbol) => new RegExp(`(function|const|let|var) ${symbol}\\b`),
      filesUsed: context.filesUsed,
      requireCalls: context.requireCalls,
    };
  },
};
