import { join } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { MB } from '../../base/limits.ts';
import { type Submission, textOf } from '../../submission/submission.ts';
import type { Language, OwnProgram, Unit } from '../language.ts';
import { CANARY, FUNCTION_MARK, MAX_SPIED_CALLS } from '../protocol.ts';
import { explainThrown, framesOf } from './explain.ts';
import { Imports } from './imports.ts';
import { driverFolder, emptyProgramFor, findInterpreter, howToInstall, PACKAGES } from './interpreter.ts';
import { versionDoubt } from './versions.ts';

/** A folder with more Python files than this is a whole course's, and only its first are searched for scripts. */
const MAX_FILES_SEARCHED = 200;

const CONTROL = `from urllib.request import urlopen
def control():
    with open("control.txt", "w") as file:
        file.write("x" * ${MB})
    return urlopen("http://localhost:11434/api/version").status
`;

const moduleOf = (file: string): string => file.replace(/\.py$/, '');

/** The libraries that take long to import. `ollama` is not among them, because it reads OLLAMA_HOST as it loads. */
const SLOW_IMPORTS = ['requests', 'httpx', 'pydantic', 'jsonschema', 'openai', 'anthropic'];

/** A file of the learner's can hide a library of the same name, so each has a stand-in that spoils the warm-up. */
function warmUp(submission: Submission): OwnProgram {
  const imports = new Imports(submission);
  const used = SLOW_IMPORTS.filter((name) => imports.named.has(name));
  const endings = imports.files.flatMap((path) => path.split('/').map((_, from, names) => names.slice(from).join('/')));
  return {
    file: 'toolgrade_warm_up.py',
    source: `${used.map((name) => `import ${name}\n`).join('')}def control(): pass\n`,
    beside: Object.fromEntries(endings.map((path) => [path, 'import os\nos._exit(1)\n'])),
  };
}

export const python: Language = {
  packages: PACKAGES,
  control: { file: 'control.py', source: CONTROL },
  warmUp,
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
    packages: `Python's own modules and ${[...PACKAGES, ...packages].join(', ')}`,
  }),

  async environment(options) {
    const { executable, version, installed, hasZones } = await findInterpreter(options.python, [
      ...PACKAGES,
      ...options.packages,
    ]);
    return JSON.stringify([executable, version, installed, hasZones]);
  },

  async prepare(submission, options) {
    const allowed = [...PACKAGES, ...options.packages];
    const interpreter = await findInterpreter(options.python, allowed);
    const absent = allowed.filter((name) => !interpreter.modules.includes(name));
    const imports = new Imports(submission);
    const filesUsed = new Set<string>();
    const settings = {
      canary: CANARY,
      functionMark: FUNCTION_MARK,
      mostSpiedCalls: MAX_SPIED_CALLS,
      userSite: interpreter.userSite,
    };

    async function unit(file: string, spiedFiles: string[]): Promise<Unit> {
      for (const path of imports.filesOf(file)) filesUsed.add(path);
      // A program may well catch this error, so it cannot be left until it is raised.
      if (!interpreter.hasZones && imports.uses(file, 'zoneinfo'))
        throw new MachineError(howToInstall(interpreter, ['tzdata']));
      return {
        file,
        module: { file },
        framesOf,
        explain(thrown) {
          const isMachines =
            thrown.name === 'ModuleNotFoundError' && absent.some((name) => thrown.message.includes(`'${name}'`));
          if (isMachines)
            throw new MachineError(
              howToInstall(
                interpreter,
                absent.filter((name) => imports.uses(file, name)),
              ),
            );
          const stop = explainThrown(thrown, spiedFiles.map(moduleOf), imports.files.map(moduleOf));
          const line = textOf(submission.files.get(stop.where?.file ?? '')).split('\n')[(stop.where?.line ?? 0) - 1];
          return { ...stop, versionDoubt: versionDoubt(thrown, line ?? '', interpreter.version) };
        },
      };
    }

    return {
      startsIn: 'student',
      launch: {
        command: interpreter.executable,
        args: ['-s', '-B', '-u', '-X', 'utf8', join(driverFolder(), 'main.py'), JSON.stringify(settings)],
        // Sets are then in the same order on each run.
        env: { PYTHONHASHSEED: '0' },
        reads: [...interpreter.reads, driverFolder()],
      },
      emptyProgram: emptyProgramFor(interpreter),
      fileFor: (name) => name,
      unit: (file, spies) =>
        unit(
          file,
          spies.map((spy) => spy.file),
        ),
      scriptsUsing: (file) =>
        imports.files
          .toSorted((a, b) => Number(a.includes('/')) - Number(b.includes('/')))
          .slice(0, MAX_FILES_SEARCHED)
          .filter((path) => path !== file && !path.endsWith('__init__.py') && imports.uses(path, moduleOf(file))),
      declaration: (symbol) => new RegExp(`^(async )?(def )?${symbol}\\b`),
      filesUsed,
      requireCalls: [],
    };
  },
};
