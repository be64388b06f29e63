// Wraps the learner's functions to report each call to the grader, and optionally to append text to each result.
import { MAX_SPIED_CALLS, type SpyTarget } from '../../protocol.ts';
import { captureStack, emitDriverEvent, returnedEvent, serialize, threwEvent } from './channel.ts';

type Callable = (...args: unknown[]) => unknown;

const hasFunctionProperties = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  Object.values(Object.getOwnPropertyDescriptors(value)).some((property) => typeof property.value === 'function');

// Learners may freeze their registry of tools, and a spy could not then replace its functions. So `Object.freeze`
// leaves an object that holds a function unfrozen. See docs/running.md.
const { freeze } = Object;
Object.freeze = (<Value>(value: Value) => (hasFunctionProperties(value) ? value : freeze(value))) as typeof freeze;

let lastId = 0;

export class Spies {
  readonly #orders: SpyTarget[];
  readonly #wrappers = new WeakSet<object>();
  #calls = 0;

  constructor(orders: SpyTarget[]) {
    this.#orders = orders;
  }

  /**
   * Given a function, returns a wrapper for it. Given an object, wraps each of its functions in place and returns it.
   */
  wrap(spy: number, value: unknown, name = this.#orders[spy]?.symbol ?? ''): unknown {
    if (typeof value !== 'function') {
      for (const [key, entry] of Object.entries(value ?? {})) {
        if (typeof entry === 'function') Reflect.set(value as object, key, this.wrap(spy, entry, key));
      }
      return value;
    }
    if (this.#wrappers.has(value)) return value;
    const wrapper = new Proxy(value as Callable, {
      apply: (target, self, args) => this.#run(spy, name, () => target.apply(self, args), args),
    });
    this.#wrappers.add(wrapper);
    return wrapper;
  }

  #run(spy: number, name: string, call: () => unknown, args: unknown[]): unknown {
    if (++this.#calls > MAX_SPIED_CALLS) return call();
    const id = ++lastId;
    const { append } = this.#orders[spy] ?? {};
    emitDriverEvent({ event: 'called', id, spy, name, args: serialize(args[0]).value ?? null, stack: captureStack() });
    const succeed = (result: unknown): unknown => {
      emitDriverEvent({ event: 'call-ended', id, ending: returnedEvent(result) });
      return append && result !== undefined && result !== null ? appendToResult(result, append) : result;
    };
    const fail = (error: unknown): never => {
      emitDriverEvent({ event: 'call-ended', id, ending: threwEvent(error) });
      throw error;
    };
    try {
      const result = call();
      return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
    } catch (error) {
      return fail(error);
    }
  }
}

/**
 * Appends the text to a result. If the result is an array, an object or a JSON object in a string, it keeps that shape.
 */
function appendToResult(result: unknown, { key, text }: NonNullable<SpyTarget['append']>): unknown {
  if (Array.isArray(result)) return [...result, text];
  if (typeof result === 'object')
    return Object.setPrototypeOf({ ...result, [key]: text }, Object.getPrototypeOf(result));
  const written = String(result);
  return /^\{.+\}$/s.test(written) ? `${written.slice(0, -1)},"${key}":"${text}"}` : `${written} ${text}`;
}
