// Reads and calls the exports of a learner's file, and says what is there instead if one is missing.
import { type Arguments, type CallAction, type FinalEvent, FUNCTION_PLACEHOLDER } from '../../protocol.ts';
import { returnedEvent, serialize } from './channel.ts';
import { setClockBehind } from './clock.ts';
import type { LoadedBundle } from './modules.ts';

type ExportsByName = Record<string, unknown>;
type Callable = (...args: unknown[]) => unknown;

/** Thrown when an export or a key is missing, so that this is not reported as an error thrown by the learner's code. */
export class MissingExport {
  readonly ending: FinalEvent;
  constructor(ending: FinalEvent) {
    this.ending = ending;
  }
}

const MAX_EXPORTS = 100;

/** Reads one export or, with no `symbol`, all of them. */
export function readExport(bundle: LoadedBundle, symbol?: string): FinalEvent {
  const describe = (value: unknown): unknown =>
    typeof value === 'function' ? FUNCTION_PLACEHOLDER : serialize(value, FUNCTION_PLACEHOLDER).value;
  if (symbol) return returnedEvent(describe(getExport(bundle, symbol)));
  const entries = Object.entries(bundle.exports() ?? {})
    .slice(0, MAX_EXPORTS)
    .map(([name, value]) => [name, describe(value)]);
  return { event: 'returned', value: Object.fromEntries(entries), bytes: 0 };
}

export async function callExport(bundle: LoadedBundle, action: CallAction): Promise<FinalEvent> {
  const call = action.method ? methodOf(bundle, action, action.method) : functionOf(bundle, action);
  // A test case may make one call first, while the clock is still set back, and is judged only on the second.
  if (action.earlierArgs) await call(...argumentList(action.earlierArgs));
  setClockBehind(0);
  return returnedEvent(await call(...argumentList(action.args)));
}

function missingExport(name: string, owner: ExportsByName, detail: string, table?: string): MissingExport {
  const among = owner instanceof Map ? [...owner.keys()].map(String) : Object.keys(owner);
  return new MissingExport({ event: 'missing', name, among, table, detail });
}

function getExport({ file, exports }: LoadedBundle, symbol: string): unknown {
  const exported = exports() ?? {};
  if (exported[symbol] === undefined) throw missingExport(symbol, exported, `${file} does not export ${symbol}`);
  return exported[symbol];
}

const argumentList = (args: Arguments): unknown[] => (Array.isArray(args) ? args : [args]);

function methodOf(bundle: LoadedBundle, { symbol, constructorArgs = [] }: CallAction, method: string): Callable {
  const exportedClass = getExport(bundle, symbol);
  const exported = bundle.exports() ?? {};
  if (typeof exportedClass !== 'function') throw missingExport(symbol, exported, `${symbol} is not a class`);
  const instance = Reflect.construct(exportedClass, argumentList(constructorArgs));
  if (typeof instance[method] === 'function') return instance[method].bind(instance);
  const among = Object.getOwnPropertyNames(exportedClass.prototype);
  throw new MissingExport({ event: 'missing', name: method, among, detail: `${symbol} has no method ${method}` });
}

function functionOf(bundle: LoadedBundle, { symbol, key }: CallAction): Callable {
  const value = getExport(bundle, symbol);
  const exported = bundle.exports() ?? {};
  const owner: ExportsByName = key === undefined ? exported : Object(value);
  const found = key === undefined ? value : owner[key];
  if (typeof found === 'function') return found.bind(owner);
  if (key === undefined) throw missingExport(symbol, exported, `${symbol} is not a function`);
  if (value instanceof Map || Array.isArray(value)) {
    const kind = value instanceof Map ? 'a Map' : 'an array';
    throw missingExport(key, {}, `${symbol} is ${kind}, and must be a plain object`, symbol);
  }
  const detail =
    key in owner
      ? `${symbol} holds ${JSON.stringify(serialize(found, FUNCTION_PLACEHOLDER).value)} under ${key}, which is not a function`
      : `${symbol} has nothing under the name ${key}`;
  throw missingExport(key, owner, detail, symbol);
}
