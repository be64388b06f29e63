// Records what a course's lab module reads besides its imports, since a cached result depends on that too.
import { isBuiltin } from 'node:module';
import { hashOf } from '../../base/hash.ts';

/** Node's modules that cannot bring in data from outside the process. */
const PURE_MODULE = /^(node:)?(assert|buffer|crypto|events|path|querystring|stream|string_decoder|url|util|zlib)(\/|$)/;
const RECORDED_FUNCTIONS = ['readFileSync', 'readdirSync', 'existsSync', 'realpathSync'];

export class ModuleInputs {
  /** False once the module has read something that `hash` does not cover, such as a file while it judges. */
  isComplete = true;
  readonly #reads: (string | Buffer)[] = [];
  #hash: string | undefined;

  /** Ends the recording, when the module has loaded. A dump of its checks covers values from environment variables. */
  finish(checksAsText: string): void {
    this.#hash = hashOf([checksAsText, ...this.#reads.splice(0)]);
  }

  get hash(): string {
    return this.#hash ?? '';
  }

  /** Wraps what `require(name)` gave the lab module. */
  watch(name: string, exports: object): object {
    if (!isBuiltin(name)) this.isComplete = false;
    return isBuiltin(name) && !PURE_MODULE.test(name) ? this.#watchCalls(exports) : exports;
  }

  /** While the module loads, calls of `RECORDED_FUNCTIONS` are recorded. Any other call clears `isComplete`. */
  #watchCalls(value: object, name = ''): object {
    return new Proxy(value, {
      get: (target, key) => {
        const member = Reflect.get(target, key);
        const isWatched = typeof member === 'function' ? Object.hasOwn(target, key) : key === 'promises';
        return isWatched ? this.#watchCalls(member, String(key)) : member;
      },
      construct: (target, args, newTarget) => {
        this.isComplete = false;
        return Reflect.construct(target as () => void, args, newTarget);
      },
      apply: (target, self, args) => {
        const isRecorded = this.#hash === undefined && RECORDED_FUNCTIONS.includes(name);
        if (!isRecorded) this.isComplete = false;
        const result: unknown = Reflect.apply(target as () => unknown, self, args);
        if (isRecorded) this.#reads.push(String(args[0]), Buffer.isBuffer(result) ? result : JSON.stringify(result));
        return result;
      },
    });
  }
}
