// The mistakes of a whole round-trip, in the order of its steps, shared by the scripted and the live checks.
// `ordinary` has the basic weather conversations, whose different results tell a real result from a hard-coded one.
import {
  anyOf,
  type Diagnosis,
  firstOf,
  noResult,
  pairingBroken,
  questionMissing,
  replyOf,
  requestFaulty,
} from 'toolgrade/authoring';
import { firstBlockAssumed, replyNotRead } from 'toolgrade/diagnoses';
import { messagesWithResult, type ToolRoundTrip } from '../reading/trips.ts';
import { sendsRealResults, toolNotRun } from './dispatch.ts';
import { resultIdenticalToOtherRun, resultLost, resultMisreported, textBlocksDropped } from './payload.ts';
import { finalAnswerWrong, tokenCountWrong } from './returned.ts';

/** Finds whatever went wrong before the program had read the model's call. Every later step depends on that. */
export const notAskedForTool = anyOf<ToolRoundTrip>(requestFaulty, replyNotRead);

/**
 * Finds a call whose tool did not run at all. A tool that ran without the registry has already cost `tool-run`, and
 * leaves the later checks all that they need to see.
 */
export const noToolRan =
  (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  (trip) => {
    const [first, second] = ordinary;
    const listsEveryResult = first && second && resultIdenticalToOtherRun(first)(second);
    return sendsRealResults([...ordinary, trip]) && !listsEveryResult ? undefined : toolNotRun(ordinary)(trip);
  };

/** Checks the answer, unless it is already wrong in the basic conversations, where that has cost `final-answer`. */
export const answerWrongOnlyHere = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  firstOf(ordinary, [finalAnswerWrong]) ? () => undefined : finalAnswerWrong;

export const roundTripDiagnoses = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip>[] => [
  notAskedForTool,
  questionMissing,
  noToolRan(ordinary),
  noResult,
  pairingBroken,
  resultLost,
  finalAnswerWrong,
];

/** The Anthropic round-trip may call the function directly. */
export const anthropicRoundTripDiagnoses: Diagnosis<ToolRoundTrip>[] = [
  requestFaulty,
  firstBlockAssumed,
  replyNotRead,
  questionMissing,
  noResult,
  pairingBroken,
  textBlocksDropped,
  resultLost,
  resultMisreported,
  finalAnswerWrong,
  tokenCountWrong,
];

/** The result may reach the model under any role, since another check covers the form of the tool message. */
const resultNotReceived: Diagnosis<ToolRoundTrip> = (trip) =>
  replyOf(trip.next) && messagesWithResult(trip).length > 0 ? undefined : (noResult(trip) ?? resultLost(trip));

/** The mistakes that would make it meaningless to compare two runs' input tokens. */
export const tokenComparisonBlockers = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip>[] => [
  notAskedForTool,
  noToolRan(ordinary),
  resultNotReceived,
  tokenCountWrong,
];
