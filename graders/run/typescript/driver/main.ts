// Runs inside the submission's process, and carries out the grader's commands there.
import { type Action, CANARY, type Command, type Ending, FUNCTION_MARK } from '../../protocol.ts';
import { emit, onCommand, portable, returned, threw } from './channel.ts';
import { withClockBehind } from './clock.ts';
import { confine } from './confine.ts';
import { resetKeyboard } from './keyboard.ts';
import { evaluate, type Modules } from './modules.ts';
import { watchFetch } from './senders.ts';
import { attempt, settle } from './settle.ts';
import { disableWasmOptimizer } from './wasm-optimizer.ts';

type Table = Record<string, unknown>;

/** Thrown to end a command with an ending other than an error of the learner's. */
class Ended {
  readonly ending: Ending;
  constructor(ending: Ending) {
    this.ending = ending;
  }
}

const STALLED: Ending = {
  event: 'stopped',
  cause: 'never-settles',
  detail: 'it awaited a promise that never settles',
  stack: '',
};

let modules: Modules | undefined;
let typed: string[] = [];
let isLoading = false;

disableWasmOptimizer();
// Reading `Response` makes Node load its HTTP client now, while the grader is still bundling the submission.
void Response;
watchFetch();
confine(() => isLoading);
Object.assign(globalThis, { [CANARY]: () => emit({ event: 'canary' }) });
onCommand(async (command) => {
  isLoading = command.op === 'load';
  if (command.op === 'load') typed = command.typed;
  resetKeyboard(typed);
  const behindMs = command.op === 'load' ? command.clockBehindMs : 0;
  const ending = await withClockBehind(behindMs, () => attempt(() => carryOut(command), !isLoading)).then(
    (done) => done?.result ?? STALLED,
    (error) => (error instanceof Ended ? error.ending : threw(error)),
  );
  await settle();
  emit(ending);
});

async function carryOut(command: Command): Promise<Ending> {
  if (command.op === 'load') {
    process.chdir(command.project);
    process.argv.splice(2, Number.POSITIVE_INFINITY, ...command.args);
    modules = evaluate(command);
    return returned(await modules.loaded);
  }
  const exported = modules?.exports() ?? {};
  if (command.op === 'call') {
    if (command.earlierArgs) await call(exported, { ...command, args: command.earlierArgs });
    return returned(await call(exported, command));
  }
  if (command.op === 'run') throw new Error('TypeScript is graded through its exports, not as a script');
  const described = (value: unknown): unknown =>
    typeof value === 'function' ? FUNCTION_MARK : portable(value, FUNCTION_MARK).value;
  if (command.symbol) return returned(described(exportIn(exported, command.symbol)));
  const entries = Object.entries(exported)
    .slice(0, 50)
    .map(([name, value]) => [name, described(value)]);
  return { event: 'returned', value: Object.fromEntries(entries), bytes: 0 };
}

function missing(name: string, owner: Table, detail: string, table?: string): Ended {
  const among = owner instanceof Map ? [...owner.keys()].map(String) : Object.keys(owner);
  return new Ended({ event: 'missing', name, among, table, detail });
}

function exportIn(exported: Table, symbol: string): unknown {
  if (exported[symbol] === undefined) throw missing(symbol, exported, `${modules?.file} does not export ${symbol}`);
  return exported[symbol];
}

function call(exported: Table, { symbol, key, args }: Extract<Action, { op: 'call' }>): unknown {
  const value = exportIn(exported, symbol);
  const owner: Table = key === undefined ? exported : Object(value);
  const found = key === undefined ? value : owner[key];
  if (typeof found === 'function') return found.apply(owner, Array.isArray(args) ? args : [args]);
  if (key === undefined) throw missing(symbol, exported, `${symbol} is not a function`);
  if (value instanceof Map || Array.isArray(value)) {
    throw missing(
      key,
      {},
      `${symbol} is ${value instanceof Map ? 'a Map' : 'an array'}, and must be a plain object`,
      symbol,
    );
  }
  const detail =
    key in owner
      ? `${symbol} holds ${JSON.stringify(portable(found, FUNCTION_MARK).value)} under ${key}, which is not a function`
      : `${symbol} has nothing under the name ${key}`;
  throw missing(key, owner, detail, symbol);
}
