// Reports the line from which each request is sent.
import { emit, stackHere } from './channel.ts';

const watched = new WeakSet<object>();

function watch(owner: unknown, name: string): void {
  const send: unknown = owner && Reflect.get(owner, name);
  if (typeof send !== 'function' || watched.has(send)) return;
  const wrapper = new Proxy(send, {
    apply(target, self, args) {
      emit({ event: 'sending', stack: stackHere() });
      return Reflect.apply(target, self, args);
    },
  });
  watched.add(wrapper);
  Reflect.set(owner as object, name, wrapper);
}

export const watchFetch = (): void => watch(globalThis, 'fetch');

/** An SDK calls `fetch` long after the learner's line has left the stack, so its own `post` is watched. */
export function watchSenderIn(name: string, exports: unknown): void {
  if (/^(node:)?https?$/.test(name)) watch(exports, 'request');
  if (name === 'openai' || name === '@anthropic-ai/sdk')
    watch((exports as { default?: { prototype: object } }).default?.prototype, 'post');
}
