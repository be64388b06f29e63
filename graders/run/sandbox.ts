import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { KB, LIMITS } from '../base/limits.ts';
import { DUMMY_KEYS } from '../submission/secrets.ts';
import { PROGRAM_PATH } from './programs.ts';

export type Isolation = 'bubblewrap' | 'process';

/** Where one submission runs. */
export interface Workspace {
  isolation: Isolation;
  /** The only folder that it may write to. Its copies of the files are inside it. */
  root: string;
  /** The endpoint's socket path, or loopback port. */
  endpoint: string | number;
}

/** How to start a language's driver. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** What it must be able to read, besides the system's libraries. */
  reads: string[];
}

/** Not all of `/usr`: a course's own files are often kept in `/usr/src` or `/usr/local`. */
const SYSTEM = [
  ...['bin', 'lib', 'lib64'].flatMap((name) => [`/${name}`, `/usr/${name}`]),
  ...['zoneinfo', 'nodejs', 'icu'].map((name) => `/usr/share/${name}`),
  '/etc/ld.so.cache',
  '/etc/alternatives',
  '/nix/store',
];

/** Commands and events each have their own: on Windows, a pipe that is being read cannot be written to meanwhile. */
const PIPES = ['pipe', 'pipe', 'pipe', 'pipe'] as const;

const SOCKET = '/run/endpoint';

/** No core dumps and no huge files. The data limit is only a backstop: Node 24 reserves over 512 MB to start. */
const ULIMITS = `ulimit -c 0; ulimit -f 131072; ulimit -d ${(4 * LIMITS.memoryBytes) / KB}`;
/** Ends the whole process group once the grader's end of standard input closes, even if the grader was killed. */
const WATCHDOG = 'exec 5<&0 </dev/null; (read _ <&5; kill -9 0) >/dev/null 2>&1 3>&- 4>&- &';

/** The installed Node, with the shared libraries that some builds keep beside it. */
export const NODE_FILES = [process.execPath, join(dirname(process.execPath), '../lib')];

const APART = [
  '--unshare-all',
  '--die-with-parent',
  '--new-session',
  '--cap-drop',
  'ALL',
  '--proc',
  '/proc',
  '--dev',
  '/dev',
];
const READ_ONLY = ['--remount-ro', '/dev', '--remount-ro', '/'];
/** Without `no_proxy`, Python takes the system's proxy on Windows and macOS. */
const ENVIRONMENT = { PATH: PROGRAM_PATH, LANG: 'C.UTF-8', TZ: 'UTC', NO_COLOR: '1', no_proxy: '*' };

function bubblewrap(reads: string[], mounts: string[]): string[] {
  return [...APART, ...[...SYSTEM, ...reads].flatMap((path) => ['--ro-bind-try', path, path]), ...mounts, ...READ_ONLY];
}

function findBubblewrap(): string | undefined {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'bwrap'));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

let bwrap: string | undefined;
let probed: Promise<Isolation> | undefined;

/** Some systems install bubblewrap and forbid it, so it counts only if Node really starts inside it. */
export function bestIsolation(): Promise<Isolation> {
  probed ??= new Promise((resolve) => {
    bwrap = process.platform === 'linux' ? findBubblewrap() : undefined;
    if (!bwrap) return resolve('process');
    spawn(bwrap, [...bubblewrap(NODE_FILES, []), process.execPath, '--version'], { stdio: 'ignore', env: {} })
      .once('error', () => resolve('process'))
      .once('exit', (status) => resolve(status === 0 ? 'bubblewrap' : 'process'));
  });
  return probed;
}

/** Starts a driver with its output on 1 and 2, its commands on 3, its events on 4, and nothing to read on 0. */
export function startIsolated(launch: Launch, { isolation, root, endpoint }: Workspace): ChildProcess {
  const isBoxed = isolation === 'bubblewrap';
  const env = {
    ...ENVIRONMENT,
    HOME: root,
    TMPDIR: root,
    ...(process.platform === 'win32' && { USERPROFILE: root, TEMP: root, TMP: root, ComSpec: process.env.ComSpec }),
    ...DUMMY_KEYS,
    TOOLGRADE_ENDPOINT: isBoxed ? SOCKET : String(endpoint),
    ...launch.env,
  };
  const { command, args } = launch;
  if (process.platform === 'win32') return spawn(command, args, { cwd: root, env, stdio: ['ignore', ...PIPES] });

  // Locks between processes are files in /dev/shm, which so count as what the run writes.
  const mounts = ['--bind', root, root, '--bind', root, '/dev/shm', '--ro-bind', String(endpoint), SOCKET];
  const box = isBoxed ? [bwrap ?? 'bwrap', ...bubblewrap(launch.reads, mounts)] : [];
  const script = `{ ${ULIMITS}; } 2>/dev/null; ${isBoxed ? '' : WATCHDOG} exec "$@" 5<&-`;
  return spawn('/bin/sh', ['-c', script, 'sh', ...box, command, ...args], {
    cwd: root,
    env,
    detached: true,
    stdio: [isBoxed ? 'ignore' : 'pipe', ...PIPES],
  });
}

/** Ends a driver and everything that it started. */
export function killIsolated(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    process.kill(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
  } catch {
    // It has already gone.
  }
}
