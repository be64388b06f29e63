// Runs a submission as an unprivileged user. This is for a container that holds one submission, where the grader is
// root but may not create namespaces. Only a numeric user id is used, and no account is created.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, lchownSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { dirname } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { findProgram } from '../programs.ts';
import { closedFolderAbove } from './private-paths.ts';
import { processesOfUser } from './process-list.ts';
import type { Sandbox } from './sandbox.ts';

/** Neither Debian nor systemd gives out these ids, and they fit a container that maps only 65,536. */
const FIRST_UID = 60_600;
const UID_COUNT = 500;
const MAX_SOCKET_PATH_BYTES = 107;

/**
 * Reserves an unused user id. The lock is an abstract socket, which other graders see too, and which the kernel frees
 * if this grader is killed.
 */
async function reserveUid(): Promise<{ uid: number; lock: Server }> {
  const start = randomInt(UID_COUNT);
  for (let tries = 0; tries < UID_COUNT; tries++) {
    const uid = FIRST_UID + ((start + tries) % UID_COUNT);
    const lock = createServer((socket) => socket.destroy()).unref();
    const gotLock = await once(lock.listen(`\0toolgrade-user-${uid}`), 'listening').catch(() => false);
    if (gotLock && processesOfUser(uid).length === 0) return { uid, lock };
    lock.close();
  }
  throw new MachineError(`none of the user ids from ${FIRST_UID} to ${FIRST_UID + UID_COUNT - 1} is free`);
}

function assertReachable(path: string, fix: string): void {
  const closed = closedFolderAbove(path);
  if (closed) throw new MachineError(`An unprivileged user cannot reach ${path}, because ${closed} is closed. ${fix}`);
}

export const unprivilegedUser: Sandbox = {
  // Any user can connect to a loopback port, so with a port one submission could send requests as another.
  transport: 'socket',
  async open(folder) {
    if (process.getuid?.() !== 0) throw new MachineError('the grader is not root');
    const setpriv = findProgram('setpriv', ['/usr/bin', '/bin']);
    if (!setpriv) throw new MachineError('setpriv, from util-linux, is not installed');
    chmodSync(dirname(folder), 0o711);
    assertReachable(folder, 'Set TMPDIR to /tmp');

    const { uid, lock } = await reserveUid();
    // Root keeps ownership of the folder, so that the program cannot give other users access to it.
    chownSync(folder, 0, uid);
    chmodSync(folder, 0o710);
    const grant = (path: string): void => lchownSync(path, uid, uid);
    return {
      wrap({ command }, { root, server }) {
        assertReachable(command, "Use one that is installed for every user, such as the system's own in /usr/bin");
        if (Buffer.byteLength(String(server)) > MAX_SOCKET_PATH_BYTES)
          throw new MachineError(`The path ${server} is too long for a socket. Set TMPDIR to /tmp`);
        for (const path of [root, String(server)]) grant(path);
        return { prefix: [setpriv, `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', '--no-new-privs'], server };
      },
      grant,
      survivors: () => processesOfUser(uid),
      close: () => lock.close(),
    };
  },
};
