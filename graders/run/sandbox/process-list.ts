// Finds processes that have left their parent's process group, so that they can be ended too.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { readProcFile } from '../resource-usage.ts';

const linuxProcesses = (): number[] => readdirSync('/proc').map(Number).filter(Boolean);

/** The running processes of one user, on Linux. */
export const processesOfUser = (uid: number): number[] =>
  linuxProcesses().filter((pid) => {
    const status = readProcFile(`${pid}/status`);
    // The state Z (zombie) speaks only for the main thread, and the others may still be running.
    const hasEnded = status.includes('\nState:\tZ') && status.includes('\nThreads:\t1\n');
    return status.includes(`\nUid:\t${uid}\t`) && !hasEnded;
  });

/** Finds a submission's processes by their `HOME` variable, which is unique to it and which children inherit. */
export function processesWithHome(home: string): number[] {
  const variable = `HOME=${home}`;
  if (process.platform === 'linux')
    return linuxProcesses().filter((pid) => readProcFile(`${pid}/environ`).split('\0').includes(variable));
  if (process.platform !== 'darwin') return [];
  const { stdout } = spawnSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const lines = (stdout ?? '').split('\n').filter((line) => `${line} `.includes(` ${variable} `));
  return lines.map((line) => Number.parseInt(line, 10)).filter((pid) => pid > 1);
}
