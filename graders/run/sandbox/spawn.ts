// Starts a program in a sandbox, and ends it with everything that it started.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { KB, LIMITS } from '../../base/limits.ts';
import { DUMMY_KEYS } from '../../submission/secrets.ts';
import { PROGRAM_PATH } from '../programs.ts';
import type { LaunchSpec, SandboxInstance, Workspace } from './sandbox.ts';

export interface SandboxedProcess {
  child: ChildProcess;
  /** The mock server's address inside the sandbox. */
  server: string | number;
  kill(): void;
  survivors(): number[];
}

/**
 * The child's pipes: stdout, stderr, commands from the grader, and events to it. Commands and events have separate
 * pipes because Windows cannot write to a pipe while it is being read.
 */
const STDIO_PIPES = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
/** No core dumps and no huge files. The data limit is only a backstop: Node 24 reserves over 512 MB to start. */
const ULIMITS = `ulimit -c 0; ulimit -f 131072; ulimit -d ${(4 * LIMITS.memoryBytes) / KB}`;
/**
 * Ends the whole process group once the grader's end of standard input closes, even if the grader was killed. That
 * input is moved to descriptor 5, where a background shell waits on it, and the program gets /dev/null in its place.
 */
const WATCHDOG_SCRIPT = 'exec 5<&0 </dev/null; (read _ <&5; kill -9 0) >/dev/null 2>&1 3>&- 4>&- &';
/** A process that is being killed can start another meanwhile, so the search is repeated. */
const MAX_KILL_ROUNDS = 100;

const SANDBOX_ENVIRONMENT = {
  PATH: PROGRAM_PATH,
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  NO_COLOR: '1',
  // A sandbox has no list of accounts to look the user's name up in.
  USER: 'learner',
  // Without this, Python uses the system's proxy settings on Windows and macOS.
  no_proxy: '*',
  ...DUMMY_KEYS,
};

/** Starts the program with empty standard input. It reads commands from file descriptor 3, and writes events to 4. */
export function spawnInSandbox(sandbox: SandboxInstance, launch: LaunchSpec, workspace: Workspace): SandboxedProcess {
  const { root } = workspace;
  const { command, args } = launch;
  const { prefix, server } = sandbox.wrap(launch, workspace);
  const env = { ...SANDBOX_ENVIRONMENT, HOME: root, TMPDIR: root, ...launch.env };
  if (process.platform === 'win32') {
    const windowsEnv = { ...env, USERPROFILE: root, TEMP: root, TMP: root, ComSpec: process.env.ComSpec };
    const child = spawn(command, args, { cwd: root, env: windowsEnv, stdio: ['ignore', ...STDIO_PIPES] });
    return { child, server, kill: () => killOnWindows(child), survivors: () => [] };
  }

  const script = `{ ${ULIMITS}; } 2>/dev/null; ${WATCHDOG_SCRIPT} exec "$@" 5<&-`;
  const child = spawn('/bin/sh', ['-c', script, 'sh', ...prefix, command, ...args], {
    cwd: root,
    env,
    detached: true,
    stdio: ['pipe', ...STDIO_PIPES],
  });
  function kill(): void {
    process.off('exit', kill);
    if (child.pid !== undefined) killIfRunning(-child.pid);
    const killed = new Set<number>();
    for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
      const survivors = sandbox.survivors(workspace).filter((pid) => !killed.has(pid));
      if (survivors.length === 0) break;
      for (const pid of survivors) {
        // If it leads a process group, one signal ends the whole group before any of it can fork again.
        killIfRunning(-pid);
        killIfRunning(pid);
        killed.add(pid);
      }
    }
  }
  // The process must die before other exit listeners delete its workspace and restore the private paths' permissions.
  process.setMaxListeners(0).prependOnceListener('exit', kill);
  return { child, server, kill, survivors: () => sandbox.survivors(workspace) };
}

function killIfRunning(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has already ended.
  }
}

/** Windows has no process groups. `taskkill /T` follows the links from parent to child, so the parent must still run. */
function killOnWindows(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null) return;
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  spawnSync(taskkill, ['/F', '/T', '/PID', String(child.pid)], { stdio: 'ignore', windowsHide: true });
  child.kill('SIGKILL');
}
