// Runs inside the submission's process, and carries out the grader's commands there.
import type { Json } from '../../../base/json.ts';
import { CANARY, type Command, type Ending, type Exports } from '../../protocol.ts';
import { emit, onCommand, returned, threw } from './channel.ts';
import { confine } from './confine.ts';
import { hasten } from './hasten.ts';
import { type Bundle, evaluate, type Modules } from './modules.ts';
import { attempt, settle } from './settle.ts';

class MissingExport extends Error {}

let modules: Modules | undefined;
let isLoading = false;

hasten();
confine(() => isLoading);
Object.assign(globalThis, { [CANARY]: () => emit({ event: 'canary' }) });
onCommand(async (command) => {
  isLoading = command.op === 'load';
  const ending = await attempt(() => carryOut(command), !isLoading).then(
    (value): Ending => (value === undefined ? stalled : returned(value.result)),
    (error): Ending => (error instanceof MissingExport ? missing(error.message) : threw(error)),
  );
  await settle();
  emit(ending);
});
emit(returned(undefined));

const stalled: Ending = {
  event: 'stopped',
  cause: 'never-settles',
  detail: 'it awaited a promise that never settles',
  stack: '',
};
const missing = (detail: string): Ending => ({ event: 'stopped', cause: 'missing-export', detail, stack: '' });

async function carryOut(command: Command): Promise<unknown> {
  if (command.op === 'load') {
    modules = evaluate(command.module as unknown as Bundle, command.noise);
    return modules.loaded;
  }
  if (command.op === 'preload') return undefined;
  const exported = modules?.exports() ?? {};
  if (command.op === 'describe') return describe(exported);
  if (command.op === 'roundTrip') return functionIn(exported, 'roundTrip')(command.question);
  if (command.entry === undefined) return functionIn(exported, 'getWeather')(command.args);
  if (!exported.REGISTRY) throw new MissingExport(`${modules?.file} does not export REGISTRY`);
  if (exported.REGISTRY instanceof Map) throw new MissingExport('REGISTRY is a Map, and must be a plain object');
  return functionIn(
    exported.REGISTRY as Record<string, unknown>,
    command.entry,
    'REGISTRY has no function under the name',
  )(command.args);
}

function functionIn(
  owner: Record<string, unknown>,
  name: string,
  lack = `${modules?.file} does not export a function`,
) {
  const found = owner[name];
  if (typeof found !== 'function') throw new MissingExport(`${lack} ${name}`);
  return (argument: Json): unknown => found.call(owner, argument);
}

function describe({ WEATHER_SCHEMA, TIME_SCHEMA, runTool }: Record<string, unknown>): Exports {
  const written = /throw new Error\(["'`]TODO/.test(String(runTool)) ? 'stub' : 'written';
  return {
    weatherSchema: WEATHER_SCHEMA as Json,
    timeSchema: TIME_SCHEMA as Json,
    dispatcher: typeof runTool === 'function' ? written : 'absent',
  };
}
