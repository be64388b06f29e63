// The driver runs inside the submission's process. On the grader's commands, it loads the learner's files, reads their
// exports and calls their functions.
import {
  type Arguments,
  CANARY_FUNCTION,
  type CallAction,
  type DriverCommand,
  type FinalEvent,
  FUNCTION_PLACEHOLDER,
} from '../../protocol.ts';
import { emitDriverEvent, onCommand, returnedEvent, serialize, threwEvent } from './channel.ts';
import { withClockBehind } from './clock.ts';
import { redirectConnections, refuseConnectionsTo } from './connections.ts';
import { drainEventLoop, runUntilIdle } from './event-loop.ts';
import { evaluateBundle, type LoadedBundle, loadAllowed } from './modules.ts';
import { patchProcess } from './patch-process.ts';
import { resetStdin } from './stdin.ts';
import { traceFetch } from './trace-requests.ts';
import { disableWasmOptimizer } from './wasm-optimizer.ts';

type ExportsByName = Record<string, unknown>;
type Callable = (...args: unknown[]) => unknown;

/** Thrown when an export or a key is missing, so that this is not reported as an error thrown by the learner's code. */
class MissingExport {
  readonly ending: FinalEvent;
  constructor(ending: FinalEvent) {
    this.ending = ending;
  }
}

const NEVER_SETTLES: FinalEvent = {
  event: 'stopped',
  cause: 'never-settles',
  detail: 'it awaited a promise that never settles',
  stack: '',
};

let modules: LoadedBundle | undefined;
let typed: string[] = [];
let isLoading = false;

disableWasmOptimizer();
// This makes Node load its HTTP client now, while the grader is still bundling the submission.
Reflect.get(globalThis, 'Response');
traceFetch();
redirectConnections();
patchProcess(() => isLoading);
Object.assign(globalThis, { [CANARY_FUNCTION]: () => emitDriverEvent({ event: 'canary' }) });
onCommand(async (command) => {
  isLoading = command.op === 'load';
  if (command.op === 'load') typed = command.typed;
  resetStdin(typed);
  const behindMs = command.op === 'load' ? command.clockBehindMs : 0;
  const ending = await withClockBehind(behindMs, () => runUntilIdle(() => runCommand(command), !isLoading)).then(
    (done) => done?.result ?? NEVER_SETTLES,
    (error) => (error instanceof MissingExport ? error.ending : threwEvent(error)),
  );
  await drainEventLoop();
  emitDriverEvent(ending);
});

async function runCommand(command: DriverCommand): Promise<FinalEvent> {
  if (command.op === 'load') {
    refuseConnectionsTo(command.downAddresses);
    process.chdir(command.project);
    process.argv.splice(2, Number.POSITIVE_INFINITY, ...command.args);
    modules = evaluateBundle(command);
    return returnedEvent(await modules.loaded);
  }
  const exported = modules?.exports() ?? {};
  if (command.op === 'call') {
    const call = command.method ? methodOf(exported, command, command.method) : functionOf(exported, command);
    if (command.earlierArgs) await call(...argumentList(command.earlierArgs));
    return returnedEvent(await call(...argumentList(command.args)));
  }
  if (command.op === 'test') {
    const { runTestFiles } = loadAllowed('vitest', 'import') as typeof import('./vitest.ts');
    const loaders = command.files.map((name) => [name, modules?.testFiles[name]]);
    return returnedEvent(await runTestFiles(Object.fromEntries(loaders), emitDriverEvent));
  }
  if (command.op === 'run') throw new Error('TypeScript is graded through its exports, not as a script');
  const describe = (value: unknown): unknown =>
    typeof value === 'function' ? FUNCTION_PLACEHOLDER : serialize(value, FUNCTION_PLACEHOLDER).value;
  if (command.symbol) return returnedEvent(describe(getExport(exported, command.symbol)));
  const entries = Object.entries(exported)
    .slice(0, 50)
    .map(([name, value]) => [name, describe(value)]);
  return { event: 'returned', value: Object.fromEntries(entries), bytes: 0 };
}

function missingExport(name: string, owner: ExportsByName, detail: string, table?: string): MissingExport {
  const among = owner instanceof Map ? [...owner.keys()].map(String) : Object.keys(owner);
  return new MissingExport({ event: 'missing', name, among, table, detail });
}

function getExport(exported: ExportsByName, symbol: string): unknown {
  if (exported[symbol] === undefined)
    throw missingExport(symbol, exported, `${modules?.file} does not export ${symbol}`);
  return exported[symbol];
}

const argumentList = (args: Arguments): unknown[] => (Array.isArray(args) ? args : [args]);

function methodOf(exported: ExportsByName, { symbol, constructorArgs = [] }: CallAction, method: string): Callable {
  const exportedClass = getExport(exported, symbol);
  if (typeof exportedClass !== 'function') throw missingExport(symbol, exported, `${symbol} is not a class`);
  const instance = Reflect.construct(exportedClass, argumentList(constructorArgs));
  if (typeof instance[method] === 'function') return instance[method].bind(instance);
  const among = Object.getOwnPropertyNames(exportedClass.prototype);
  throw new MissingExport({ event: 'missing', name: method, among, detail: `${symbol} has no method ${method}` });
}

function functionOf(exported: ExportsByName, { symbol, key }: CallAction): Callable {
  const value = getExport(exported, symbol);
  const owner: ExportsByName = key === undefined ? exported : Object(value);
  const found = key === undefined ? value : owner[key];
  if (typeof found === 'function') return found.bind(owner);
  if (key === undefined) throw missingExport(symbol, exported, `${symbol} is not a function`);
  if (value instanceof Map || Array.isArray(value)) {
    throw missingExport(
      key,
      {},
      `${symbol} is ${value instanceof Map ? 'a Map' : 'an array'}, and must be a plain object`,
      symbol,
    );
  }
  const detail =
    key in owner
      ? `${symbol} holds ${JSON.stringify(serialize(found, FUNCTION_PLACEHOLDER).value)} under ${key}, which is not a function`
      : `${symbol} has nothing under the name ${key}`;
  throw missingExport(key, owner, detail, symbol);
}
