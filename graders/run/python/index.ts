// Python as a language to grade in: how a submission is started, how its errors are classified, and the words for
// hints. Nothing is compiled here. The driver, which is the grader's code in the learner's process, loads each file.
import { basename } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { stampOfFiles } from '../../base/file-stamps.ts';
import { MB } from '../../base/limits.ts';
import { decodeUtf8, type Submission } from '../../submission/submission.ts';
import type { BuiltFile, InternalProgram, Language, TestRunner } from '../language.ts';
import type { SpyTarget, ThrownError } from '../protocol.ts';
import { withToolchain } from '../toolchain.ts';
import { nodeLaunchSpec } from '../typescript/driver-files.ts';
import { explainThrown, framesOf } from './explain.ts';
import { ImportGraph } from './imports.ts';
import { DEFAULT_PYTHON_PACKAGES, emptyProgramFor, howToInstall, NOTEBOOK_PACKAGES } from './interpreter.ts';
import { pythonRuntimeFor } from './runtime.ts';
import { versionWarning } from './versions.ts';

/** Only this many files are searched for scripts. A larger folder is probably a whole course's work. */
const MAX_FILES_SEARCHED = 200;

/** If this program cannot write a file and reach the mock server, the grading machine is at fault. */
const KNOWN_GOOD_SOURCE = `from urllib.request import urlopen
def main():
    with open("written.txt", "w") as file:
        file.write("x" * ${MB})
    return urlopen("http://localhost:11434/api/version").status
`;

const PYTEST: TestRunner = {
  pattern: /(^|\/)test_[^/]*\.py$|_test\.py$/,
  example: 'test_main.py',
  plan: (files, report, untrusted) => ({
    command: ['pytest', '-c', 'toolgrade.ini', `--junitxml=${report}`, ...files],
    config: {
      'toolgrade.ini':
        '[pytest]\npythonpath = .\naddopts = -q -s --tb=native -p no:cacheprovider --continue-on-collection-errors\n',
      // A learner's conftest.py could change the results, so each is replaced with an empty file.
      ...Object.fromEntries(untrusted.filter((path) => basename(path) === 'conftest.py').map((path) => [path, ''])),
    },
  }),
};

const topLevelFirst = (a: string, b: string): number => Number(a.includes('/')) - Number(b.includes('/'));
const moduleNameOf = (file: string): string => file.replace(/\.py$/, '');

/** Slow libraries that are worth preloading. `ollama` is left out, because it reads OLLAMA_HOST when it is imported. */
const SLOW_IMPORTS = ['requests', 'httpx', 'pydantic', 'jsonschema', 'openai', 'anthropic', 'IPython'];

/** A program that only imports the submission's slow libraries. The grader calls `main` in each of its own. */
function warmUp(submission: Submission): InternalProgram {
  const { importedModules } = new ImportGraph(submission);
  const imports = SLOW_IMPORTS.filter((name) => importedModules.has(name)).map((name) => `import ${name}\n`);
  return { file: 'toolgrade_warm_up.py', source: `${imports.join('')}def main(): pass\n` };
}

export const pythonLanguage: Language = {
  packages: DEFAULT_PYTHON_PACKAGES,
  knownGoodProgram: { file: 'main.py', source: KNOWN_GOOD_SOURCE },
  warmUp,
  tests: PYTEST,
  words: (packages) => ({
    id: 'python',
    language: 'Python',
    fieldOf: (expression, key) => `${expression}["${key}"]`,
    throw: 'raise',
    interpolationRule: 'if an f stands before its opening quote',
    accidentalList: 'A comma after the closing brace of a schema makes it a tuple.',
    argumentsRule: 'A tool takes keyword arguments, so ** spreads the parsed dict over them',
    exportRule: 'It is imported by that exact name, so define it at the top level of its file',
    parse: 'json.loads',
    stringify: 'json.dumps',
    object: 'a dict',
    print: 'print',
    evaluators: 'eval or exec',
    exit: 'sys.exit',
    packages: `Python's own modules and ${[...DEFAULT_PYTHON_PACKAGES, ...packages].join(', ')}`,
  }),

  async environment(options) {
    const { interpreter, readable, withheld } = await pythonRuntimeFor(options);
    const { executable, version, hasTimeZones } = interpreter;
    return JSON.stringify([version, hasTimeZones, stampOfFiles([executable, ...readable, ...withheld])]);
  },

  async prepare(submission, options) {
    const allowed = [...DEFAULT_PYTHON_PACKAGES, ...NOTEBOOK_PACKAGES, ...options.packages];
    const pythonRuntime = await pythonRuntimeFor(options);
    const { interpreter, withheld: unreadableFolders } = pythonRuntime;
    const notInstalled = allowed.filter((name) => !interpreter.modules.includes(name));
    const isLabExtra = (name: string): boolean => options.packages.includes(name);
    const imports = new ImportGraph(submission);
    const filesUsed = new Set<string>();

    /**
     * Lists the allowed packages whose absence could explain a `ModuleNotFoundError`. A package's name may differ from
     * its module's, so any of the lab's extra packages that is not installed may be the cause.
     */
    function missingPackages({ name, message }: ThrownError, file: string): string[] {
      if (name !== 'ModuleNotFoundError') return [];
      const namesUninstalled = notInstalled.some((each) => message.includes(`'${each}'`));
      // IPython imports nbformat itself when a notebook runs another, so the learner's imports do not show it.
      if (namesUninstalled && message.includes("'nbformat'") && imports.uses(file, 'IPython')) return ['nbformat'];
      return notInstalled.filter((each) => isLabExtra(each) || (namesUninstalled && imports.uses(file, each)));
    }

    /** Describes `file` for the driver to load. `spies` are the lab's functions whose calls are recorded. */
    async function buildFile(file: string, spies: SpyTarget[]): Promise<BuiltFile> {
      for (const path of imports.reachableFrom(file)) filesUsed.add(path);
      // Check for missing time zone data now, because the learner's code might catch the error and hide it.
      if (!interpreter.hasTimeZones && imports.uses(file, 'zoneinfo'))
        throw new MachineError(howToInstall(interpreter, ['tzdata']));
      return {
        file,
        // The driver imports these libraries before it forks, so that every run finds them loaded.
        module: { file, libraries: SLOW_IMPORTS.filter((name) => imports.uses(file, name)) },
        framesOf,
        explain(thrown) {
          const missing = missingPackages(thrown, file);
          if (missing.length > 0) throw new MachineError(howToInstall(interpreter, missing));
          const hidden = unreadableFolders.find((path) => thrown.message === `No module named '${basename(path)}'`);
          if (hidden)
            throw new MachineError(
              `The sandbox does not show ${hidden}, which lies among the course's files. If learners may import it, give it an __init__.py.`,
            );
          const labModules = spies.map((spy) => moduleNameOf(spy.file));
          const stop = explainThrown(thrown, labModules, imports.files.map(moduleNameOf));
          const sourceLines = decodeUtf8(submission.files.get(stop.where?.file ?? '')).split('\n');
          const failingLine = sourceLines[(stop.where?.line ?? 0) - 1] ?? '';
          return { ...stop, versionWarning: versionWarning(thrown, failingLine, interpreter.version) };
        },
      };
    }

    return {
      startsIn: 'student',
      // This starts the driver. `withToolchain` adds the paths and variables that it and its children need.
      launch(isolation) {
        const args = ['-u', '-c', "__import__('toolgrade_driver.main').main.serve()"];
        const driver = { command: interpreter.executable, args, env: {}, reads: [] };
        return withToolchain(driver, { ...options, pythonRuntime, isolation });
      },
      // A case that runs whole programs has no Python driver. A Node program, the supervisor, starts them instead.
      async forSteps(file, isolation) {
        // A whole program's failed import would be taken for the learner's mistake.
        const missing = notInstalled.filter((name) => isLabExtra(name) || imports.uses(file, name));
        if (missing.length > 0) throw new MachineError(howToInstall(interpreter, missing));
        const supervisor = await nodeLaunchSpec('supervisor');
        const launch = await withToolchain(supervisor, { ...options, pythonRuntime, isolation });
        return { launch, builtFile: await buildFile(file, []) };
      },
      tests: PYTEST,
      emptyProgram: emptyProgramFor(interpreter),
      fileFor: (name) => name,
      build: buildFile,
      scriptsUsing: (file) =>
        imports.files
          .toSorted(topLevelFirst)
          .slice(0, MAX_FILES_SEARCHED)
          .filter((path) => path !== file && !path.endsWith('__init__.py') && imports.uses(path, moduleNameOf(file))),
      declaration: (symbol) => new RegExp(`^(async )?(def )?${symbol}\\b`),
      filesUsed,
      requireCalls: [],
    };
  },
};
