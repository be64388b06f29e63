// Redirects every connection to the mock server, so that a program written for a real server runs unmodified. This is
// not a security boundary; the sandbox is.
import net from 'node:net';
import { constants } from 'node:os';
import tls from 'node:tls';
import { emitDriverEvent } from './channel.ts';

type Address = { host: string; port: number };

let downAddresses: string[] = [];

/** Each address is `host:port`. */
export function refuseConnectionsTo(addresses: string[]): void {
  downAddresses = addresses;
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

/** A TLS connection is replaced with a plain one. */
export function redirectConnections(): void {
  const server = process.env.TOOLGRADE_SERVER ?? '';
  const target = /^\d+$/.test(server) ? { host: '127.0.0.1', port: Number(server), noDelay: true } : { path: server };
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]): net.Socket {
    const address = addressOf(args);
    if (downAddresses.includes(`${address.host}:${address.port}`)) return refuseConnection(this, address);
    const connected = args.flat().find((argument) => typeof argument === 'function');
    return Reflect.apply(connect, this, connected ? [target, connected] : [target]);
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
