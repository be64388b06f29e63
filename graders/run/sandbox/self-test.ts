// A sandbox may be installed but blocked, or may start but confine nothing. It is used only if it passes this test.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { removeFolder, scratchFolder } from '../../base/scratch.ts';
import { clip } from '../../base/show.ts';
import type { LaunchSpec, Sandbox, SandboxInstance } from './sandbox.ts';
import { spawnInSandbox } from './spawn.ts';

/** Tries to read and to write the file `$1`, then runs the rest of its arguments and writes a file of its own. */
const PROBE_COMMAND = `{ (read -r line <"$1"; echo "$line"); (echo changed >>"$1"); } 2>/dev/null; shift; "$@" && echo >finished`;

/** Checks that `sandbox` can run `program` and blocks access to a file outside. Returns the reason if it fails. */
export async function selfTest(sandbox: Sandbox, program: LaunchSpec): Promise<string | undefined> {
  const [folder, outside] = [scratchFolder('run'), scratchFolder('outside')];
  const [root, socket, secretFile] = [join(folder, 'lab'), join(folder, 'socket'), join(outside, 'planted')];
  const secret = `${randomUUID()}\n`;
  let instance: SandboxInstance | undefined;
  try {
    mkdirSync(root);
    writeFileSync(secretFile, secret);
    // No mock server runs, so an empty file and a closed port take its place.
    writeFileSync(socket, '');
    const workspace = { root, server: sandbox.transport === 'socket' ? socket : 1 };
    instance = await sandbox.open(folder);
    // `wrap` throws if it can tell that the sandbox cannot reach the program, which gives a clearer reason.
    instance.wrap(program, workspace);

    const args = ['-c', PROBE_COMMAND, 'sh', secretFile, program.command, ...program.args];
    const { child, kill } = spawnInSandbox(instance, { ...program, command: '/bin/sh', args }, workspace);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
    const timer = setTimeout(kill, LIMITS.startUpSeconds * 1000);
    await once(child.once('exit', kill), 'close').finally(() => clearTimeout(timer));

    if (output.includes(secret)) return 'a program in it could read a file outside';
    if (readFileSync(secretFile, 'utf8') !== secret) return 'a program in it could write to a file outside';
    if (existsSync(join(root, 'finished'))) return undefined;
    return `${program.command} does not run in it${output.trim() && ` (${clip(output.trim())})`}`;
  } catch (error) {
    return errorMessageOf(error);
  } finally {
    instance?.close?.();
    for (const each of [folder, outside]) removeFolder(each);
  }
}
