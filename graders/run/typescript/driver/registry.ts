import { MAX_TOOL_RUNS } from '../../protocol.ts';
import { emit, portable, returned, threw } from './channel.ts';

type Tool = (...args: unknown[]) => unknown;

const isRegistry = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  typeof Object.getOwnPropertyDescriptor(value, 'get_weather')?.value === 'function';

// A frozen registry is good practice, and could not be wrapped.
const { freeze } = Object;
Object.freeze = (<Value>(value: Value) => (isRegistry(value) ? value : freeze(value))) as typeof freeze;

let lastId = 0;

/** Wraps the entries of a registry, to report each call and to make the tool chatty. */
export class RegistryWatch {
  readonly #source: string;
  readonly #noise: number;
  readonly #wrappers = new WeakSet<object>();
  #dispatcher: Tool | undefined;
  #dispatching = 0;
  #calls = 0;

  constructor(source: string, noise: number) {
    this.#source = source;
    this.#noise = noise;
  }

  /** The same dispatcher, but counted as running until its result settles. */
  follow(dispatcher: unknown): unknown {
    if (typeof dispatcher !== 'function') return dispatcher;
    this.#dispatcher = dispatcher as Tool;
    return new Proxy(this.#dispatcher, {
      apply: (target, self, args) => {
        let result: unknown;
        this.#dispatching++;
        try {
          result = target.apply(self, args);
          return result instanceof Promise ? result.finally(() => this.#dispatching--) : result;
        } finally {
          if (!(result instanceof Promise)) this.#dispatching--;
        }
      },
    });
  }

  wrap(registry: unknown): void {
    for (const [name, tool] of Object.entries(registry ?? {})) {
      if (typeof tool !== 'function' || this.#wrappers.has(tool)) continue;
      const wrapper = new Proxy(tool as Tool, {
        apply: (target, self, args) => this.#run(name, () => target.apply(self, args), args),
      });
      this.#wrappers.add(wrapper);
      Reflect.set(registry as object, name, wrapper);
    }
  }

  #run(name: string, call: () => unknown, args: unknown[]): unknown {
    if (++this.#calls > MAX_TOOL_RUNS) return call();
    const id = ++lastId;
    emit({
      event: 'tool-called',
      id,
      name,
      args: portable(args[0]).value ?? null,
      viaDispatcher: this.#dispatching > 0 || this.#isInDispatcher(),
    });
    const succeed = (result: unknown): unknown => {
      emit({ event: 'tool-ended', id, ending: returned(result) });
      return this.#noise > 0 ? withNoise(result, 'x'.repeat(this.#noise)) : result;
    };
    const fail = (error: unknown): never => {
      emit({ event: 'tool-ended', id, ending: threw(error) });
      throw error;
    };
    try {
      const result = call();
      return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
    } catch (error) {
      return fail(error);
    }
  }

  /** Whether a frame of the stack lies in the dispatcher's text. That finds a call that `follow` cannot: through an alias, or in CommonJS. */
  #isInDispatcher(): boolean {
    if (!this.#dispatcher) return false;
    const text = Function.prototype.toString.call(this.#dispatcher);
    const start = this.#source.indexOf(text);
    const { prepareStackTrace } = Error;
    Error.prepareStackTrace = (_error, frames) => frames;
    const frames = new Error().stack as unknown as NodeJS.CallSite[];
    Error.prepareStackTrace = prepareStackTrace;
    return frames.some((frame) => {
      const offset = frame.getPosition() - start;
      return start >= 0 && frame.getFileName() === 'toolgrade-bundle' && offset >= 0 && offset < text.length;
    });
  }
}

/** The noise goes last, and inside the JSON if the result is JSON, so that the result stays usable. */
function withNoise(result: unknown, noise: string): unknown {
  if (typeof result === 'object' && result !== null) return { ...result, upstream_log: noise };
  if (typeof result !== 'string') return result;
  return /^\{.+\}$/s.test(result) ? `${result.slice(0, -1)},"upstream_log":"${noise}"}` : `${result} ${noise}`;
}
