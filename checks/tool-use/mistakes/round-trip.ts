// The mistakes of a whole round-trip, in the order of its steps, shared by the scripted and the live checks.
import {
  anyOf,
  type Diagnosis,
  firstBlockAssumed,
  noResult,
  pairingBroken,
  questionMissing,
  replyNotRead,
  replyOf,
  requestFaulty,
} from 'toolgrade/authoring';
import { carriersOf, type ToolTrip } from '../reading/trips.ts';
import { toolNotRun } from './dispatch.ts';
import { resultLost } from './payload.ts';
import { countWrong, finalAnswerWrong } from './returned.ts';

/** Up to the model's request for a tool, which every later step needs. */
export const notAskedForTool = anyOf<ToolTrip>(requestFaulty, replyNotRead);

export const wholeTrip = (ordinary: ToolTrip[]): Diagnosis<ToolTrip>[] => [
  notAskedForTool,
  questionMissing,
  toolNotRun(ordinary),
  noResult,
  pairingBroken,
  resultLost,
  finalAnswerWrong,
];

/** The Anthropic round-trip may call the function directly. */
export const anthropicTrip: Diagnosis<ToolTrip>[] = [
  requestFaulty,
  firstBlockAssumed,
  replyNotRead,
  questionMissing,
  noResult,
  pairingBroken,
  resultLost,
  finalAnswerWrong,
];

/** In whatever role: whether it is a proper tool message is another check's business. */
const resultNotRead: Diagnosis<ToolTrip> = (trip) =>
  replyOf(trip.next) && carriersOf(trip).length > 0 ? undefined : (noResult(trip) ?? resultLost(trip));

/** All that must be right before two runs' input tokens can be compared. */
export const countNotComparable = (ordinary: ToolTrip[]): Diagnosis<ToolTrip>[] => [
  notAskedForTool,
  toolNotRun(ordinary),
  resultNotRead,
  countWrong,
];
