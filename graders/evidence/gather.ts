import { CASES, REGISTRY_CALLS, type ScriptedCaseName, WEATHER_CALLS, ZONES } from '../../checks/cases.ts';
import type { Json } from '../base/json.ts';
import { scriptedModel } from '../endpoint/script.ts';
import type { Words } from '../run/language.ts';
import { hasHung, type Runner } from '../run/runner.ts';
import { type Submission, textOf } from '../submission/submission.ts';
import type { Evidence, Probe } from './evidence.ts';
import { runCase } from './trips.ts';

/** Tries a submission on every scripted case. */
export async function gather(submission: Submission, runner: Runner, words: Words): Promise<Evidence> {
  const [tools] = await runner.program.units('tools');
  const reflection = submission.files.get('reflection.md');
  const zones = ZONES.map((timezone) => ({ timezone }));
  const evidence: Evidence = {
    words,
    places: runner.program.places,
    exports: (await runner.run(tools, { command: { op: 'describe' } })).outcome,
    weatherCalls: await probe(runner, undefined, WEATHER_CALLS),
    registryCalls: await probe(runner, 'get_weather', REGISTRY_CALLS),
    timeCalls: await probe(runner, 'get_time', zones),
    trips: {},
    reflection: reflection ? textOf(reflection) : null,
    liveModels: {},
    notRun: {},
  };
  for (const [name, tried] of Object.entries(CASES)) {
    const model = scriptedModel(tried, `${submission.hash} ${name}`);
    evidence.trips[name as ScriptedCaseName] = await runCase(runner, tried, { model });
  }
  return evidence;
}

/** Calls a tool with each of `calls`, until it hangs: one hang is enough to fail its checks. */
async function probe<Args extends Json>(
  runner: Runner,
  entry: string | undefined,
  calls: Args[],
): Promise<Probe<Args>[]> {
  const [tools] = await runner.program.units('tools');
  const probes: Probe<Args>[] = [];
  for (const args of calls) {
    const start = Date.now();
    const { outcome } = await runner.run(tools, { command: { op: 'call', entry, args } });
    probes.push({ args, outcome, during: [start, Date.now()] });
    if (hasHung({ outcome })) break;
  }
  return probes;
}
