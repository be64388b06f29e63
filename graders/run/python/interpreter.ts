import { MachineError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';

/** The modules that the lab's learners use, each with the package that holds it. */
export const PACKAGES = new Map(
  Object.entries({
    requests: 'requests',
    ollama: 'ollama',
    openai: 'openai',
    anthropic: 'anthropic',
    dotenv: 'python-dotenv',
    httpx: 'httpx',
    jsonschema: 'jsonschema',
    pydantic: 'pydantic',
    pytz: 'pytz',
  }),
);

export const DRIVER = packagePath('graders/run/python/driver');

/** What `driver/probe.py` prints. */
export interface Interpreter {
  executable: string;
  reads: string[];
  userSite: string[];
  /** Those of `PACKAGES` that it has. */
  modules: string[];
  hasZones: boolean;
}

const found = new Map<string, Promise<Interpreter>>();

/** Asks `command` what it really is: a pyenv shim, for one, cannot run inside the sandbox. */
export function findInterpreter(command: string): Promise<Interpreter> {
  const interpreter = found.get(command) ?? probe(command);
  found.set(command, interpreter);
  return interpreter;
}

async function probe(command: string): Promise<Interpreter> {
  const { execa } = await import('execa');
  try {
    // -E, because the driver will not be given this environment either.
    return JSON.parse(
      (
        await execa(command, ['-E', '-B', `${DRIVER}/probe.py`, ...PACKAGES.keys()], {
          timeout: 60_000,
          stdin: 'ignore',
        })
      ).stdout,
    );
  } catch {
    throw new MachineError(
      `This submission is in Python, and "${command}" does not run as Python 3.9 or later. Install it (apt-get install python3, or uv python install), or name another with --python.`,
    );
  }
}

export const howToInstall = ({ executable }: Interpreter, packages: string[]): string =>
  `Python lacks ${packages.join(' and ')}. Run: ${executable} -m pip install ${packages.join(' ')} (with uv: uv pip install --python ${executable} ${packages.join(' ')})`;
