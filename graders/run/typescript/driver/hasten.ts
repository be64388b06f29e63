// Work that Node does to be fast in the long run, and that a process which lives for half a second never earns back.
import net from 'node:net';
import { setFlagsFromString } from 'node:v8';

/** With these off, a module is compiled once, whole, by the quick compiler. */
const TIERING = ['wasm-lazy-compilation', 'wasm-tier-up', 'wasm-dynamic-tiering'];

type Wasm = { Module: new (bytes: unknown) => unknown; compile(bytes: unknown): Promise<unknown> };

export function hasten(): void {
  // V8 refuses every code cache, Node's own included, while any flag is changed. The heap keeps the limit that it was given.
  setFlagsFromString('--max-old-space-size=0');

  // fetch's HTTP parser is WebAssembly, and optimising it takes a third of the process's time. These flags too are
  // put back at once.
  const wasm: Wasm = Reflect.get(globalThis, 'WebAssembly');
  wasm.Module = new Proxy(wasm.Module, {
    construct(Module, [bytes]) {
      for (const flag of TIERING) setFlagsFromString(`--no-${flag}`);
      try {
        return new Module(bytes) as object;
      } finally {
        for (const flag of TIERING) setFlagsFromString(`--${flag}`);
      }
    },
  });
  wasm.compile = async (bytes) => new wasm.Module(bytes);

  // The pattern for IPv6 is slow to compile, and no such address is without a colon.
  const { isIP, isIPv4 } = net;
  net.isIP = (host) => (String(host).includes(':') ? isIP(host) : 4 * Number(isIPv4(host)));
}
