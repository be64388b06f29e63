// Sends the program's connections to the mock server, so that code written for a real server runs unmodified. This is
// not a security boundary; the sandbox is.
import { existsSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import tls from 'node:tls';
import { conditions, emitDriverEvent } from './channel.ts';

type Address = { host: string; port: number };

const awaitedPorts = new Set<number>();

const portFile = (port: number): string => join(conditions.portsFolder, String(port));

/** Marks a port as one on which the submission listens, so that no connection to it is redirected. */
export const claimPort = (port: number): void => writeFileSync(portFile(port), '');

export const mockServerAddress = (): net.NetConnectOpts =>
  typeof conditions.server === 'number'
    ? { host: '127.0.0.1', port: conditions.server, noDelay: true }
    : { path: conditions.server };

async function waitForClaim(port: number): Promise<void> {
  const deadline = performance.now() + conditions.maxListenWaitSeconds * 1000;
  while (!existsSync(portFile(port)) && performance.now() < deadline) await setTimeout(20);
  awaitedPorts.add(port);
}

/** Reads the arguments of `connect`, which are either options, or a port and a host. */
function addressOf(args: unknown[]): Address {
  const [first, second] = args.flat();
  const { host, port }: Partial<Address> =
    typeof first === 'object' ? { ...first } : { port: Number(first), host: typeof second === 'string' ? second : '' };
  return { host: (host || 'localhost').toLowerCase(), port: Number(port) };
}

function refuseConnection(socket: net.Socket, { host, port }: Address): net.Socket {
  emitDriverEvent({ event: 'refused', host: `${host.includes(':') ? `[${host}]` : host}:${port}` });
  const details = {
    code: 'ECONNREFUSED',
    errno: -constants.errno.ECONNREFUSED,
    syscall: 'connect',
    address: host,
    port,
  };
  setImmediate(() => socket.destroy(Object.assign(new Error(`connect ECONNREFUSED ${host}:${port}`), details)));
  // While a socket is connecting, it holds back what is written to it.
  return Object.assign(socket, { connecting: true });
}

/**
 * A TLS connection is replaced with a plain one. `mayHaveOtherProcesses` says whether another of the submission's
 * processes could be about to listen on a port.
 */
export function redirectConnections(mayHaveOtherProcesses: () => boolean): void {
  const { listen } = net.Server.prototype;
  net.Server.prototype.listen = function (this: net.Server, ...args: unknown[]): net.Server {
    this.prependOnceListener('listening', () => {
      const address = this.address();
      if (typeof address === 'object' && address) claimPort(address.port);
    });
    return Reflect.apply(listen, this, args);
  };

  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]): net.Socket {
    const { host, port } = addressOf(args);
    if (conditions.downAddresses.includes(`${host}:${port}`)) return refuseConnection(this, { host, port });
    const isLoopback = conditions.loopbackHosts.includes(host);
    const connectNow = (): net.Socket => {
      // An address without a port is a Unix socket, which is always the submission's own.
      const isOwn = Number.isNaN(port) || (isLoopback && existsSync(portFile(port)));
      const callbacks = args.flat().filter((argument) => typeof argument === 'function');
      return Reflect.apply(connect, this, isOwn ? args : [mockServerAddress(), ...callbacks]);
    };
    const isUndecided = isLoopback && port > 0 && !conditions.modelPorts.includes(port) && !awaitedPorts.has(port);
    if (!isUndecided || !mayHaveOtherProcesses()) return connectNow();
    void waitForClaim(port).then(() => this.destroyed || connectNow());
    return Object.assign(this, { connecting: true });
  };

  tls.connect = (...args: unknown[]): tls.TLSSocket => {
    const address = addressOf(args);
    emitDriverEvent({ event: 'secured', host: address.host });
    const socket = Object.assign(net.connect(address), { authorized: true, encrypted: true, alpnProtocol: 'http/1.1' });
    const secured = args.find((argument) => typeof argument === 'function');
    if (secured) socket.once('secureConnect', secured as () => void);
    return socket.once('connect', () => socket.emit('secureConnect')) as unknown as tls.TLSSocket;
  };
}
