// What it takes to run Python in a sandbox, either as the driver (the grader's code that loads the learner's) or as a
// process that a submission starts.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../base/package.ts';
import { scratchFolder, writeReadable } from '../../base/scratch.ts';
import type { LanguageOptions } from '../language.ts';
import { importPathsOf, isWithin } from './import-paths.ts';
import { DEFAULT_PYTHON_PACKAGES, findInterpreter, type Interpreter, NOTEBOOK_PACKAGES } from './interpreter.ts';

export interface PythonRuntime {
  interpreter: Interpreter;
  /** What `python`, `python3` and `pytest` run in the sandbox. */
  commands: Record<string, string[]>;
  env: Record<string, string>;
  /** The part of `env` that a child must have even if its parent gives it an environment of its own. */
  childEnv: Record<string, string>;
  reads: string[];
  /** The import paths that the sandbox shows, and those that it does not because they lie among private files. */
  readable: string[];
  withheld: string[];
}

const DRIVER_SOURCE = packagePath('graders/run/python/driver');
/** Python imports a module named `sitecustomize` as it starts, so every child installs the grader's hooks. */
const SITE_CUSTOMIZE = 'from toolgrade_driver.hooks import install_in_child\n\ninstall_in_child()\n';
/** Like pytest's own command, and unlike `-m pytest`, this leaves the current folder off the import path. */
const RUN_PYTEST = 'import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())';

let driverCopy: string | undefined;

/** Returns a temporary copy of the driver, so that the sandbox needs no access to the grader's installation. */
function driverFolder(): string {
  if (driverCopy) return driverCopy;
  const folder = scratchFolder('kit');
  mkdirSync(join(folder, 'toolgrade_driver'));
  for (const name of readdirSync(DRIVER_SOURCE).filter((file) => file.endsWith('.py')))
    writeReadable(join(folder, 'toolgrade_driver', name), readFileSync(join(DRIVER_SOURCE, name)));
  writeReadable(join(folder, 'sitecustomize.py'), SITE_CUSTOMIZE);
  // `python -m pip install …` finds this empty module first, and so succeeds without installing anything.
  writeReadable(join(folder, 'pip.py'), '');
  driverCopy = folder;
  return folder;
}

export async function pythonRuntimeFor(options: LanguageOptions): Promise<PythonRuntime> {
  const interpreter = await findInterpreter(options.python, [
    ...DEFAULT_PYTHON_PACKAGES,
    ...NOTEBOOK_PACKAGES,
    ...options.packages,
  ]);
  const { executable, userBase } = interpreter;
  const { readable, withheld } = importPathsOf(interpreter.importRoots, options.privatePaths);
  // A path inside one that is mounted already may be a link, and nothing can be mounted on a link.
  const mounted = [...interpreter.reads, ...readable];
  const added = readable.filter((path) => !mounted.some((other) => other !== path && isWithin(path, other)));
  const childEnv = { PYTHONPATH: driverFolder(), PYTHONUSERBASE: userBase };
  return {
    interpreter,
    commands: { python: [executable], python3: [executable], pytest: [executable, '-c', RUN_PYTEST] },
    // A fixed hash seed makes sets iterate in the same order on every run.
    env: { ...childEnv, PYTHONHASHSEED: '0', PYTHONDONTWRITEBYTECODE: '1', PYTHONUTF8: '1' },
    childEnv,
    reads: [...interpreter.reads, ...added, driverFolder()],
    readable,
    withheld,
  };
}

/** For a submission in another language, which gets Python if the machine has it. */
export const optionalPythonRuntime = (options: LanguageOptions): Promise<PythonRuntime | undefined> =>
  pythonRuntimeFor({ ...options, packages: [] }).catch(() => undefined);
