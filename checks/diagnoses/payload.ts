// What a call should have produced, going by the learner's own tool: a wrong tool costs its own checks, not these.

import { asObject, isObject, type Json, toText } from '../../graders/base/json.ts';
import type { ToolCall } from '../../graders/endpoint/conversation.ts';
import { returnedValue } from '../../graders/run/outcome.ts';
import type { ToolRun } from '../../graders/run/recorder.ts';
import { temperatureFor, type WeatherArgs } from '../cases.ts';
import { clocksIn, DAY } from './clock.ts';
import { holdsTemperature, temperaturesIn } from './numbers.ts';
import type { TripView } from './trip.ts';

/** Whether `args` holds all of `wanted`. Defaults that were filled in do no harm. */
export const hasArguments = (args: Json | undefined, wanted: Json): boolean =>
  isObject(args) && Object.entries(asObject(wanted)).every(([name, value]) => toText(args[name]) === toText(value));

const runsOf = ({ toolRuns }: TripView, call: ToolCall): ToolRun[] =>
  toolRuns.filter(({ name, args, after }) => after > 0 && name === call.name && hasArguments(args, call.args));

export const runOf = (trip: TripView, call: ToolCall): ToolRun | undefined => runsOf(trip, call)[0];

/** What the learner's tool gives for `call`: in this run if the registry was used, else when the grader called it. */
export function resultsFor(trip: TripView, call: ToolCall): Json[] {
  const { registryCalls, weatherCalls, timeCalls } = trip.evidence;
  const probes = call.name === 'get_time' ? timeCalls : [...registryCalls, ...weatherCalls];
  const runs = runsOf(trip, call);
  const sources =
    runs.length > 0
      ? runs
      : probes.filter(({ args }) => hasArguments(args, call.args) && hasArguments(call.args, args));
  const results = sources.map(({ outcome }) => returnedValue(outcome) ?? null).filter((value) => value !== null);
  // With no registry to ask, a function that was called directly is held to the right value.
  const isUnasked = runs.length === 0 && results.length === 0 && call.name === 'get_weather';
  return isUnasked ? [{ temperature: temperatureFor(asObject(call.args) as WeatherArgs) }] : results;
}

/** Whether `text` tells the model the result of `call`. */
export function carries(trip: TripView, call: ToolCall, text: string): boolean {
  const results = resultsFor(trip, call);
  if (call.name !== 'get_time') return holdsTemperature(text, results.flatMap(temperaturesIn));
  const times = results.flatMap(clocksIn).map((clock) => clock.minutes);
  if (times.length === 0) return results.some((result) => holdsValues(text, result));
  // A function that was called directly read the clock a little after the grader did.
  const slack = runOf(trip, call) ? 0 : 2;
  return clocksIn(text).some(({ minutes }) => times.some((time) => (minutes - time + DAY) % DAY <= slack));
}

const valuesIn = (value: Json | undefined): string[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(valuesIn) : [toText(value)];

function holdsValues(text: string, result: Json): boolean {
  const values = valuesIn(result).filter(Boolean);
  return values.length > 0 && values.every((value) => text.includes(value));
}
