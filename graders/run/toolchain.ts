// Provides the programs that a submission may start. `python`, `node` and their kin are the grader's own, so that a
// child runs on the same interpreter with the same packages, and loads the hooks that lead it to the mock server.
import { chmodSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { computeOnce } from '../base/compute-once.ts';
import { scratchFolder, writeReadable } from '../base/scratch.ts';
import type { LanguageOptions } from './language.ts';
import { findProgram, missingPrograms, PROGRAM_PATH } from './programs.ts';
import { isWithin } from './python/import-paths.ts';
import type { PythonRuntime } from './python/runtime.ts';
import { type Isolation, type LaunchSpec, NODE_FILES } from './sandbox/sandbox.ts';
import { shellWord } from './steps.ts';
import { driverFile, driverFolder } from './typescript/driver-files.ts';
import { linkPackages } from './typescript/node-modules.ts';

/** How to start a driver (the grader's code in the sandbox), and what the programs that it starts will find. */
export interface Launch extends LaunchSpec {
  /** What each of the grader's own commands runs. They are on the `PATH` too. */
  commands: Record<string, string[]>;
  /** The variables that make a Python or Node child load the grader's hooks. */
  childEnv: Record<string, string>;
  /** A folder of npm packages to put above the working copies. */
  nodeModules?: string;
}

export interface ToolchainNeeds extends LanguageOptions {
  pythonRuntime?: PythonRuntime;
  needsNpmPackages?: boolean;
  isolation: Isolation;
}

/** These shell scripts install nothing. `uv run` and `npx` drop their own options, and run the rest as a command. */
const WRAPPER_SCRIPTS = {
  uv: `[ "$1" = run ] || exit 0
shift
while case "$1" in --with|--python|-p|--directory|--project|--env-file) shift ;; -m) false ;; -*) ;; *) false ;; esac; do shift; done
case "$1" in *.py|-m) exec python "$@" ;; *) exec "$@" ;; esac`,
  npx: 'while case "$1" in -*) ;; *) false ;; esac; do shift; done\nexec "$@"',
  pip: 'exit 0',
  // The mock server has every model already, and is always running.
  ollama: 'exit 0',
};

/** What compilers and other large programs that are installed in `/usr` keep outside `bin` and `lib`. */
const SYSTEM_TOOL_FILES = ['/usr/share', '/usr/libexec', '/usr/include'];

export function commandForFile(path: string): string[] {
  if (path.endsWith('.py')) return ['python', path];
  if (/\.[cm]?tsx?$/.test(path)) return ['npx', 'tsx', path];
  if (/\.[cm]?js$/.test(path)) return ['node', path];
  return [missingPrograms(['bash']).length > 0 ? 'sh' : 'bash', path];
}

/** Completes the way to start a driver with all that its children need. */
export async function withToolchain(driver: LaunchSpec, needs: ToolchainNeeds): Promise<Launch> {
  const { pythonRuntime: python, programs = [] } = needs;
  // The preload script loads `spy-loader` from its own folder, so that must be built too.
  const [preload] = await Promise.all([driverFile('preload'), driverFile('spy-loader')]);
  const npm = needs.needsNpmPackages ? await linkPackages(needs, needs.isolation) : undefined;
  const installed = programs.flatMap((name) => findProgram(name) ?? []);
  const commands = {
    ...Object.fromEntries(installed.map((path) => [basename(path), [path]])),
    ...python?.commands,
    ...npm?.commands,
    node: [process.execPath],
    // The preloaded hooks let Node run TypeScript.
    tsx: [process.execPath],
  };
  const bin = await computeOnce(`commands ${JSON.stringify(commands)}`, async () => writeScripts(commands));
  // Windows does not run the scripts, and finds the interpreters in their own folders.
  const folders = process.platform === 'win32' ? Object.values(commands).map(([path = '']) => dirname(path)) : [bin];
  const reads = [
    ...[...NODE_FILES, driverFolder(), bin, ...(python?.reads ?? []), ...(npm?.reads ?? [])],
    ...installed.flatMap((path) => installationOf(path, needs.privatePaths)),
  ];
  return {
    ...driver,
    env: { PATH: [...new Set(folders), PROGRAM_PATH].join(delimiter), ...python?.env, ...driver.env },
    reads: [...new Set([...reads, ...driver.reads])],
    commands,
    childEnv: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, ...python?.childEnv },
    nodeModules: npm?.folder,
  };
}

/** The folder that a program is installed in or, if that holds other things too, only the program. */
function installationOf(path: string, privatePaths: string[] = []): string[] {
  const real = realpathSync(path);
  if (/^\/(usr\/)?(bin|lib)\//.test(real))
    return [...SYSTEM_TOOL_FILES, ...(/^\/(usr\/)?bin\//.test(path) ? [] : [path])];
  const home = dirname(dirname(real));
  const others = [homedir(), join(homedir(), '.local'), process.cwd(), '/usr/local', ...privatePaths];
  const isOwnFolder = basename(dirname(real)) === 'bin' && !others.some((other) => isWithin(other, home));
  return isOwnFolder ? [home] : [real];
}

function writeScripts(commands: Record<string, string[]>): string {
  const folder = scratchFolder('bin');
  const scripts = Object.entries(commands).map(([name, argv]) => [name, `exec ${argv.map(shellWord).join(' ')} "$@"`]);
  for (const [name = '', script] of [...Object.entries(WRAPPER_SCRIPTS), ...scripts]) {
    writeReadable(join(folder, name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(folder, name), 0o755);
  }
  return folder;
}
