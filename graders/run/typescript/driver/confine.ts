// Bends the process so that a program written for a terminal and a real server runs here unmodified.
import net from 'node:net';
import tls from 'node:tls';
import type { Ending } from '../../protocol.ts';
import { emit, stackHere } from './channel.ts';

type Stream = { _handle?: { setBlocking(isBlocking: boolean): void } };

export function confine(isLoading: () => boolean): void {
  const endpoint = process.env.TOOLGRADE_SERVER ?? '';
  const isPort = /^\d+$/.test(endpoint);
  steerTo(isPort ? { host: '127.0.0.1', port: Number(endpoint), noDelay: true } : { path: endpoint });
  reportExit(isLoading);
  // As on a terminal, or a busy loop's output would pile up in memory, unseen.
  for (const name of ['stdout', 'stderr'] as const) onUse(name, (stream) => stream._handle?.setBlocking(true));
  Error.stackTraceLimit = 50;
}

/** Whatever address a program dials, with or without TLS, it reaches the endpoint in the clear. */
function steerTo(target: net.SocketConnectOpts): void {
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]): net.Socket {
    const connected = args.flat().find((argument) => typeof argument === 'function');
    return Reflect.apply(connect, this, connected ? [target, connected] : [target]);
  };
  tls.connect = (...args: unknown[]): tls.TLSSocket => {
    const options = args.find((argument): argument is tls.ConnectionOptions => typeof argument === 'object');
    emit({ event: 'secured', host: options?.host ?? '' });
    const socket = Object.assign(net.connect(0), { authorized: true, encrypted: true, alpnProtocol: 'http/1.1' });
    const secured = args.find((argument) => typeof argument === 'function');
    if (secured) socket.once('secureConnect', secured as () => void);
    return socket.once('connect', () => socket.emit('secureConnect')) as unknown as tls.TLSSocket;
  };
}

/** A demo call may end in an exit. The grader decides whether that is what this one is. */
function reportExit(isLoading: () => boolean): void {
  const exit = process.exit.bind(process);
  process.exit = (status) => {
    const detail = `it called process.exit(${status ?? ''})`;
    const ending: Ending = { event: 'stopped', cause: 'process-exit', detail, stack: stackHere() };
    if (isLoading()) {
      emit({ event: 'exit', ending });
      throw new Error(detail);
    }
    emit(ending);
    return exit(status);
  };
}

/** Node makes each standard stream when it is first used. */
function onUse(name: 'stdout' | 'stderr', prepare: (stream: Stream) => void): void {
  const real = Object.getOwnPropertyDescriptor(process, name)?.get;
  Object.defineProperty(process, name, {
    get() {
      const stream = real?.call(process);
      prepare(stream);
      return stream;
    },
  });
}
