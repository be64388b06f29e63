// In a new process, Node's `fetch` costs more than all the rest of a round-trip. So the ordinary request, a POST of some
// text, goes straight over a socket, and gets a real `Response`. Any other request, and any faulty one, is left to Node.
// This relies on the endpoint, which never redirects or compresses, and always says how long a body is.
import net from 'node:net';
import tls from 'node:tls';

const OPTIONS = new Set(['method', 'headers', 'body', 'signal']);
/** Node's `fetch` refuses some ports, and has rules of its own for some headers. These are none of them. */
const PORTS = new Set(['', '11434']);
const HEADER = /^(content-type|accept|authorization|user-agent|(x|anthropic|openai)-[a-z-]+): [ -~]*$/;
const LONGEST_HEAD = 4000;

interface Post {
  url: URL;
  text: string;
  signal?: AbortSignal;
}

interface Reply {
  head: string;
  body: Buffer;
}

const idle = new Map<string, Set<net.Socket>>();

export function quickenFetch(): void {
  globalThis.fetch = new Proxy(fetch, {
    apply(real, self, args: Parameters<typeof fetch>) {
      const post = ordinaryPost(...args);
      return post ? send(post) : Reflect.apply(real, self, args);
    },
  });
}

function ordinaryPost(input: unknown, init?: RequestInit): Post | undefined {
  try {
    if (!(typeof input === 'string' || input instanceof URL) || Object.getPrototypeOf(init) !== Object.prototype)
      return undefined;
    const { method, body, signal = undefined, headers: given } = init ?? {};
    if (method?.toUpperCase() !== 'POST' || typeof body !== 'string') return undefined;
    if (Object.getOwnPropertyNames(init).some((name) => !OPTIONS.has(name))) return undefined;
    if (signal !== undefined && (!(signal instanceof AbortSignal) || signal.aborted)) return undefined;
    const url = new URL(input);
    if (!/^https?:$/.test(url.protocol) || !PORTS.has(url.port) || url.username || url.password) return undefined;

    const headers = new Headers(given);
    if (!headers.has('content-type')) headers.set('content-type', 'text/plain;charset=UTF-8');
    const lines = [...headers].map(([name, value]) => `${name}: ${value}`);
    const start = [`POST ${url.pathname}${url.search} HTTP/1.1`, `host: ${url.host}`];
    const head = [...start, ...lines, `content-length: ${Buffer.byteLength(body)}`].join('\r\n');
    if (head.length > LONGEST_HEAD || !lines.every((line) => HEADER.test(line))) return undefined;
    return { url, text: `${head}\r\n\r\n${body}`, signal };
  } catch {
    return undefined;
  }
}

async function send(post: Post): Promise<Response> {
  let reply: Reply;
  try {
    reply = await exchange(post);
  } catch (cause) {
    throw post.signal?.aborted ? post.signal.reason : new TypeError('fetch failed', { cause });
  }
  post.signal?.throwIfAborted();
  const [first = '', ...lines] = reply.head.split('\r\n');
  const [, status, ...reason] = first.split(' ');
  const headers = lines.map((line) => line.split(/: (.*)/, 2) as [string, string]);
  const body = new ReadableStream({
    type: 'bytes',
    start(controller) {
      if (reply.body.length > 0) controller.enqueue(new Uint8Array(reply.body));
      controller.close();
      post.signal?.addEventListener('abort', () => controller.error(post.signal?.reason), { once: true });
    },
  });
  const response = new Response(body, { status: Number(status), statusText: reason.join(' '), headers });
  return asFetched(response, post.url.href.replace(/#.*/, ''));
}

/** Gives a response what only one from the network has. */
function asFetched(response: Response, url: string): Response {
  const refusal = {
    value() {
      throw new TypeError('immutable');
    },
  };
  Object.defineProperties(response.headers, { set: refusal, append: refusal, delete: refusal });
  const clone = (): Response => asFetched(Response.prototype.clone.call(response), url);
  return Object.defineProperties(response, {
    url: { get: () => url },
    type: { get: () => 'basic' },
    clone: { value: clone, writable: true },
  });
}

function exchange({ url, text, signal }: Post): Promise<Reply> {
  const pool = idle.get(url.origin) ?? new Set();
  idle.set(url.origin, pool);
  const [socket = connect(url, pool)] = pool;
  pool.delete(socket);
  return new Promise((resolve, reject) => {
    let received = Buffer.alloc(0);
    const abort = (): unknown => socket.destroy();
    const closed = (): void => reject(socket.errored ?? new Error('other side closed'));
    function receive(chunk: Buffer): void {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf('\r\n\r\n');
      if (end < 0) return;
      const [head, body] = [received.toString('latin1', 0, end), received.subarray(end + 4)];
      if (body.length < Number(/^content-length: (\d+)/im.exec(head)?.[1])) return;
      signal?.removeEventListener('abort', abort);
      pool.add(socket.off('data', receive).off('close', closed).unref());
      resolve({ head, body });
    }
    signal?.addEventListener('abort', abort);
    socket.ref().on('data', receive).on('close', closed).write(text);
  });
}

/** Both ways of dialling are steered to the endpoint, which is also told of TLS. */
function connect({ protocol, hostname: host }: URL, pool: Set<net.Socket>): net.Socket {
  const socket = protocol === 'https:' ? tls.connect({ host, port: 443 }) : net.connect({ host, port: 80 });
  return socket.on('error', () => {}).on('close', () => pool.delete(socket));
}
