// Finds the Python that will run submissions, learns which packages it has, and says how to install those it lacks.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { computeOnce } from '../../base/compute-once.ts';
import { MachineError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { listInWords } from '../../base/show.ts';
import type { LaunchSpec } from '../sandbox/sandbox.ts';

/** The modules that every lab lets learners import. */
export const DEFAULT_PYTHON_PACKAGES = [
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

/** What Jupyter and Colab bring with them. IPython needs `nbformat` to `%run` another notebook. */
export const NOTEBOOK_PACKAGES = ['IPython', 'nest_asyncio', 'nbformat'];

/** The pip names of well-known modules. `pip install` with the module's own name could install the wrong package. */
const PIP_NAMES: Record<string, string> = {
  dotenv: 'python-dotenv',
  IPython: 'ipython',
  yaml: 'PyYAML',
  dateutil: 'python-dateutil',
  bs4: 'beautifulsoup4',
  sklearn: 'scikit-learn',
  agents: 'openai-agents',
  PIL: 'Pillow',
  cv2: 'opencv-python',
  faiss: 'faiss-cpu',
  fitz: 'PyMuPDF',
  docx: 'python-docx',
  jwt: 'PyJWT',
};

export const pipPackageName = (module: string): string =>
  (Object.hasOwn(PIP_NAMES, module) ? PIP_NAMES[module] : undefined) ?? module;

/** A program that does nothing, to test a sandbox with. `-s` skips the user's packages, and `-B` writes no bytecode. */
export const emptyProgramFor = ({ executable, reads }: Interpreter): LaunchSpec => ({
  command: executable,
  args: ['-s', '-B', '-c', 'pass'],
  env: {},
  reads,
});

/** A virtual environment on Windows has no `python3`, so `python` is tried first there. */
const DEFAULT_PYTHON_COMMANDS = process.platform === 'win32' ? ['python', 'py', 'python3'] : ['python3', 'python'];

/** A Python installation, as it describes itself when it runs the script `driver/probe.py`. */
export interface Interpreter {
  executable: string;
  version: string;
  /** The parts of the installation that a sandbox must let it read. */
  reads: string[];
  /** The folder of the packages that `pip install --user` installed. */
  userBase: string;
  /** Which of the requested modules are installed. */
  modules: string[];
  /** Every folder and file that modules are imported from, editable installs included. */
  importRoots: string[];
  /** Whether `zoneinfo` has its data, which some systems get only from the package `tzdata`. */
  hasTimeZones: boolean;
}

/**
 * Describes the first of `commands` that runs. A command may also be a virtual environment's folder. The interpreter is
 * asked for its real path, because a wrapper such as a pyenv shim cannot run inside the sandbox.
 */
export function findInterpreter(
  commands = DEFAULT_PYTHON_COMMANDS,
  modules = DEFAULT_PYTHON_PACKAGES,
): Promise<Interpreter> {
  return computeOnce(`interpreter ${JSON.stringify([commands, modules])}`, () => probeInterpreters(commands, modules));
}

async function probeInterpreters(commands: string[], modules: string[]): Promise<Interpreter> {
  for (const command of commands) {
    const virtualEnvPython = ['bin/python', 'Scripts/python.exe'].map((path) => join(command, path)).find(existsSync);
    // -E ignores PYTHON* environment variables, which the driver will not get either.
    const args = ['-E', '-B', packagePath('graders/run/python/driver/probe.py'), ...modules];
    const interpreter = await promisify(execFile)(virtualEnvPython ?? command, args, { timeout: 60_000 })
      .then(({ stdout }): Interpreter => JSON.parse(stdout))
      .catch(() => undefined);
    if (interpreter) return interpreter;
  }
  const quoted = commands.map((command) => `"${command}"`);
  throw new MachineError(
    `${listInWords(quoted, 'or')} does not run as Python 3.9 or later. Install it (apt-get install python3, or uv python install), or name another with --python.`,
  );
}

export function howToInstall({ executable }: Interpreter, modules: string[]): string {
  const names = modules.map(pipPackageName);
  return `Python lacks ${listInWords(names)}. Run: ${executable} -m pip install ${names.join(' ')} (with uv: uv pip install --python ${executable} ${names.join(' ')})`;
}
