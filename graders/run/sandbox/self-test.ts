// A sandbox may be installed and forbidden, or start and confine nothing. It counts only once it has passed this.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { discard, scratchFolder } from '../../base/scratch.ts';
import { clip } from '../../base/show.ts';
import type { Launch, Sandbox, SandboxInstance } from './sandbox.ts';
import { spawnInSandbox } from './spawn.ts';

/** Tries to read and to write the file `$1`, then runs the rest of its arguments and writes a file of its own. */
const SCRIPT = `{ (read -r line <"$1"; echo "$line"); (echo changed >>"$1"); } 2>/dev/null; shift; "$@" && echo >finished`;

/** Why `sandbox` does not count on this machine, or undefined if it runs `program` and keeps it from a planted file. */
export async function selfTest(sandbox: Sandbox, program: Launch): Promise<string | undefined> {
  const [folder, outside] = [scratchFolder('run'), scratchFolder('outside')];
  const [root, socket, planted] = [join(folder, 'lab'), join(folder, 'socket'), join(outside, 'planted')];
  const secret = `${randomUUID()}\n`;
  let instance: SandboxInstance | undefined;
  try {
    mkdirSync(root);
    writeFileSync(planted, secret);
    // No mock server runs, so an empty file and a closed port take its place.
    writeFileSync(socket, '');
    const workspace = { root, server: sandbox.transport === 'socket' ? socket : 1 };
    instance = await sandbox.open(folder);
    // This throws if the sandbox can tell that the program is out of its reach, and so gives a clearer reason.
    instance.wrap(program, workspace);

    const args = ['-c', SCRIPT, 'sh', planted, program.command, ...program.args];
    const { child, kill } = spawnInSandbox(instance, { ...program, command: '/bin/sh', args }, workspace);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
    const timer = setTimeout(kill, LIMITS.startUpSeconds * 1000);
    await once(child.once('exit', kill), 'close').finally(() => clearTimeout(timer));

    if (output.includes(secret)) return 'a program in it could read a file outside';
    if (readFileSync(planted, 'utf8') !== secret) return 'a program in it could write to a file outside';
    if (existsSync(join(root, 'finished'))) return undefined;
    return `${program.command} does not run in it${output.trim() && ` (${clip(output.trim())})`}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    instance?.close?.();
    for (const each of [folder, outside]) discard(each);
  }
}
