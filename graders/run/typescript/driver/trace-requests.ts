// Reports a stack trace for each HTTP request, so that feedback can point to the learner's line that sent it.
import { captureStack, emitDriverEvent } from './channel.ts';

const tracedFunctions = new WeakSet<object>();

function traceCalls(owner: unknown, name: string): void {
  const send: unknown = owner && Reflect.get(owner, name);
  if (typeof send !== 'function' || tracedFunctions.has(send)) return;
  const wrapper = new Proxy(send, {
    apply(target, self, args) {
      emitDriverEvent({ event: 'sending', stack: captureStack() });
      return Reflect.apply(target, self, args);
    },
  });
  tracedFunctions.add(wrapper);
  Reflect.set(owner as object, name, wrapper);
}

export const traceFetch = (): void => traceCalls(globalThis, 'fetch');

/**
 * An SDK calls `fetch` asynchronously, when the learner's line is no longer on the stack, so its `post` method is
 * traced.
 */
export function traceRequestsOf(name: string, exports: unknown): void {
  if (/^(node:)?https?$/.test(name)) traceCalls(exports, 'request');
  if (name === 'openai' || name === '@anthropic-ai/sdk')
    traceCalls((exports as { default?: { prototype: object } }).default?.prototype, 'post');
}
