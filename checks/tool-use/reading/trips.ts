// Works out what a call should have produced from the learner's own tool, so that a wrong tool fails only its own
// checks. A trip is a recorded round-trip with the model. The registry is the learner's table of tools by name, and a
// recorded call's `after` is the number of requests before it, so at 0 the model had not yet asked for anything.

import { isDeepStrictEqual } from 'node:util';
import {
  asObject,
  type CallCase,
  type ConverseCase,
  type Json,
  type Message,
  returnedValue,
  type Seen,
  type SpiedCall,
  type ToolCall,
  type Trip,
  tripOf,
} from 'toolgrade/authoring';
import { hasArguments, leafValues, scriptedCalls, toText } from 'toolgrade/diagnoses';
import { type Climate, expectedTemperature, type WeatherArgs } from '../climate.ts';
import { findTimesOfDay, isCorrectTimeInZone } from './clock.ts';
import { holdsTemperature, temperaturesIn } from './numbers.ts';

export interface ToolRoundTrip extends Trip {
  /** The calls of the registry's entries, and of the dispatcher. */
  toolRuns: SpiedCall[];
  dispatches: SpiedCall[];
  /** The grader's own calls of the tools. */
  probes: Seen<CallCase>[];
}

/** The runs of the two basic get_weather conversations, and of the grader's direct calls of the tools. */
export interface BaselineRuns {
  firstTrip: Seen<ConverseCase>;
  secondTrip: Seen<ConverseCase>;
  probes: Seen<CallCase>[];
}

export function toolRoundTripOf(seen: Seen<ConverseCase>, probes: Seen<CallCase>[], round = 0): ToolRoundTrip {
  const callsOf = (part: string): SpiedCall[] => seen.calls.filter(({ symbol }) => symbol === seen.part(part).symbol);
  const plain = tripOf(seen, round);
  const trip: ToolRoundTrip = {
    ...plain,
    answer: seen.question === null ? plain.answer : asObject(plain.answer).answer,
    toolRuns: callsOf('registry').filter((run) => !isResultContradicted(run, seen, probes)),
    dispatches: callsOf('dispatcher'),
    probes,
    carries: (call, text) => textContainsToolResult(trip, call, text),
  };
  return trip;
}

export const baselineRoundTrips = ({ firstTrip, secondTrip, probes }: BaselineRuns): [ToolRoundTrip, ToolRoundTrip] => [
  toolRoundTripOf(firstTrip, probes),
  toolRoundTripOf(secondTrip, probes),
];

/** Returns one round-trip for each conversation that a learner's script holds. A learner's function has only one. */
export const roundTripPerConversation = (seen: Seen<ConverseCase>, probes: Seen<CallCase>[]): ToolRoundTrip[] =>
  seen.everyRun.map((run) => toolRoundTripOf(run, probes));

/**
 * Returns the `secondTrip` case's run in each conversation of the learner's main script that sent a tool result back.
 */
export const roundTripsWithResults = ({ secondTrip, probes }: BaselineRuns): ToolRoundTrip[] =>
  roundTripPerConversation(secondTrip, probes).filter(
    ({ file, results }) => file === secondTrip.file && results.length > 0,
  );

/** The grader's own calls of a tool that had the same arguments as `call`. */
export const directCallsMatching = (
  { probes }: Pick<ToolRoundTrip, 'probes'>,
  call: Pick<SpiedCall, 'name' | 'args'>,
): Seen<CallCase>[] =>
  probes
    .filter(({ case: { key = 'get_weather' } }) => key === call.name)
    .flatMap(({ everyRun }) => everyRun.filter((run) => isDeepStrictEqual(run.case.args, call.args)));

/** Whether the weather tool, called alone, gives no temperature for the model's call. Step 1 takes points for that. */
export const toolFailsAlone = (trip: ToolRoundTrip): boolean =>
  trip.requested
    .flatMap((call) => directCallsMatching(trip, call))
    .some(({ outcome }) => temperaturesIn(returnedValue(outcome)).length === 0);

const rightTemperatureOf = ({ case: { args, expected } }: Seen<CallCase>): number =>
  expectedTemperature(expected as Climate, args as WeatherArgs);

const showsRealTime = (value: Json | undefined, args: Json, { during }: Seen): boolean =>
  findTimesOfDay(value).some((clock) => isCorrectTimeInZone(clock, toText(asObject(args).timezone), during));

/**
 * A tool's run is reported from inside the learner's process, which could make the report up. So a run does not count if
 * its result is wrong, although the same tool gave the right one for the same arguments in a run of its own.
 */
function isResultContradicted(run: SpiedCall, seen: Seen, probes: Seen<CallCase>[]): boolean {
  const result = returnedValue(run.outcome);
  if (result === undefined) return false;
  const same = directCallsMatching({ probes }, run);
  const isRight = (value: Json | undefined, when: Seen): boolean =>
    run.name === 'get_time'
      ? showsRealTime(value, run.args, when)
      : same.some((probe) => temperaturesIn(value).map(Math.round).includes(rightTemperatureOf(probe)));
  const isToolRight = same.length > 0 && same.every((probe) => isRight(returnedValue(probe.outcome), probe));
  return isToolRight && !isRight(result, seen);
}

/** The runs that answer a call: with its arguments, or with others that the tool gives the very same result for. */
export function toolRunsForCall(trip: ToolRoundTrip, call: ToolCall): SpiedCall[] {
  const direct = directCallsMatching(trip, call).flatMap(({ outcome }) => returnedValue(outcome) ?? []);
  const givesTheSame = ({ outcome }: SpiedCall): boolean =>
    direct.some((value) => isDeepStrictEqual(value, returnedValue(outcome)));
  // A program may fill in the default unit, but not another.
  const hasOnlyTheArguments = ({ args }: SpiedCall): boolean =>
    hasArguments(args, call.args) && (asObject(args).unit !== 'fahrenheit' || 'unit' in asObject(call.args));
  return trip.toolRuns.filter(
    (run) => run.after > 0 && run.name === call.name && (hasOnlyTheArguments(run) || givesTheSame(run)),
  );
}

/**
 * Returns the weather tool's runs, whatever arguments they got, in a basic conversation with one get_weather call.
 * Wrong arguments there already fail `tool-run`, so later checks ask only whether that run's result was sent back.
 */
function runsWithAnyArguments(trip: ToolRoundTrip, call: ToolCall): SpiedCall[] {
  const isOrdinary =
    trip.case.converse === 'ollama' &&
    scriptedCalls(trip.case).flat().length === 1 &&
    call.name === 'get_weather' &&
    directCallsMatching(trip, call).length > 0;
  return isOrdinary ? trip.toolRuns.filter((run) => run.after > 0 && run.name === call.name) : [];
}

/** What the learner's tool gives for `call`: in this run if the registry was used, or else when the grader called it. */
export function expectedResultsFor(trip: ToolRoundTrip, call: ToolCall): Json[] {
  const [matching, probes] = [toolRunsForCall(trip, call), directCallsMatching(trip, call)];
  const runs = matching.length > 0 ? matching : runsWithAnyArguments(trip, call);
  const results = (runs.length > 0 ? runs : probes)
    .map(({ outcome }) => returnedValue(outcome) ?? null)
    .filter((value) => value !== null);
  // With no registry to ask, a function that was called directly is compared with the right value.
  const isUnknown = runs.length === 0 && results.length === 0 && call.name === 'get_weather';
  return isUnknown ? probes.map((probe) => ({ temperature: rightTemperatureOf(probe) })) : results;
}

function textContainsToolResult(trip: ToolRoundTrip, call: ToolCall, text: string): boolean {
  const results = expectedResultsFor(trip, call);
  if (call.name !== 'get_time') return holdsTemperature(text, results.flatMap(temperaturesIn));
  const times = results.flatMap(findTimesOfDay).map((clock) => clock.minutes);
  // A function that was called directly read the clock later than in the grader's own call, so the real time will do.
  const wasCalledDirectly = toolRunsForCall(trip, call).length === 0 && directCallsMatching(trip, call).length > 0;
  return (
    findTimesOfDay(text).some(({ minutes }) => times.includes(minutes)) ||
    results.some((result) => containsAllValues(text, result)) ||
    (wasCalledDirectly && showsRealTime(text, call.args, trip))
  );
}

function containsAllValues(text: string, result: Json): boolean {
  const values = leafValues(result).map(toText).filter(Boolean);
  return values.length > 0 && values.every((value) => text.includes(value));
}

/** The messages, of any role, that tell the model the result. */
export const messagesWithResult = (trip: ToolRoundTrip): Message[] =>
  trip.turns.filter(({ role, text }) => role !== 'system' && trip.requested.some((call) => trip.carries(call, text)));
