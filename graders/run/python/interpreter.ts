import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MachineError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { scratchFolder, writeReadable } from '../../base/scratch.ts';
import { inWords } from '../../base/show.ts';
import type { Launch } from '../sandbox/sandbox.ts';

/** The modules that every lab lets learners import. */
export const PACKAGES = [
  'requests',
  'ollama',
  'openai',
  'anthropic',
  'dotenv',
  'httpx',
  'jsonschema',
  'pydantic',
  'pytz',
];

/** The modules that pip knows by another name. */
const DISTRIBUTIONS: Record<string, string> = {
  dotenv: 'python-dotenv',
  yaml: 'PyYAML',
  dateutil: 'python-dateutil',
  bs4: 'beautifulsoup4',
};

export const distributionOf = (module: string): string => DISTRIBUTIONS[module] ?? module;

const DRIVER = packagePath('graders/run/python/driver');
let driverCopy: string | undefined;

/** Programs run a copy of the driver, so that they need no way into the folder in which the grader is installed. */
export function driverFolder(): string {
  if (driverCopy) return driverCopy;
  const folder = scratchFolder('kit');
  for (const name of readdirSync(DRIVER).filter((file) => file.endsWith('.py')))
    writeReadable(join(folder, name), readFileSync(join(DRIVER, name)));
  driverCopy = folder;
  return folder;
}

export const emptyProgramFor = ({ executable, reads }: Interpreter): Launch => ({
  command: executable,
  args: ['-s', '-B', '-c', 'pass'],
  env: {},
  reads,
});

/** An environment on Windows has no `python3`. */
const USUAL_COMMANDS = process.platform === 'win32' ? ['python', 'py', 'python3'] : ['python3', 'python'];

/** What `driver/probe.py` prints. */
export interface Interpreter {
  executable: string;
  version: string;
  reads: string[];
  userSite: string[];
  /** Those of the modules asked about that it has. */
  modules: string[];
  /** The names in the folders that it imports from, which include each package's version. */
  installed: string[];
  hasZones: boolean;
}

const found = new Map<string, Promise<Interpreter>>();

/**
 * Asks the first of `commands` that runs what it really is: a pyenv shim, for one, cannot run inside the sandbox.
 * A virtual environment's folder stands for its interpreter.
 */
export function findInterpreter(commands = USUAL_COMMANDS, modules = PACKAGES): Promise<Interpreter> {
  const key = JSON.stringify([commands, modules]);
  const interpreter = found.get(key) ?? probe(commands, modules);
  found.set(key, interpreter);
  interpreter.catch(() => found.delete(key));
  return interpreter;
}

async function probe(commands: string[], modules: string[]): Promise<Interpreter> {
  for (const command of commands) {
    const inEnvironment = ['bin/python', 'Scripts/python.exe'].map((path) => join(command, path)).find(existsSync);
    // -E, because the driver will not be given this environment either.
    const args = ['-E', '-B', join(DRIVER, 'probe.py'), ...modules];
    const described = await promisify(execFile)(inEnvironment ?? command, args, { timeout: 60_000 })
      .then(({ stdout }): Interpreter => JSON.parse(stdout))
      .catch(() => undefined);
    if (described) return described;
  }
  const tried = inWords(
    commands.map((command) => `"${command}"`),
    'or',
  );
  throw new MachineError(
    `${tried} does not run as Python 3.9 or later. Install it (apt-get install python3, or uv python install), or name another with --python.`,
  );
}

export function howToInstall({ executable }: Interpreter, modules: string[]): string {
  const names = modules.map(distributionOf);
  return `Python lacks ${inWords(names)}. Run: ${executable} -m pip install ${names.join(' ')} (with uv: uv pip install --python ${executable} ${names.join(' ')})`;
}
