// The mistakes of a whole round-trip, in the order of its steps, shared by the scripted and the live checks.
// `ordinary` has the basic weather conversations, whose different results tell a real result from a hard-coded one.
import {
  anyOf,
  type ConverseCase,
  type Diagnosis,
  type Finding,
  firstOf,
  noResult,
  pairingBroken,
  questionMissing,
  replyOf,
  requestFaulty,
  type Seen,
} from 'toolgrade/authoring';
import { firstBlockAssumed, replyNotRead, withExplanation } from 'toolgrade/diagnoses';
import { type BaselineRuns, messagesWithResult, type ToolRoundTrip, toolRoundTripOf } from '../reading/trips.ts';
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

/** Finds a mistake that a function makes only when it has been called before. Those calls follow `variedTrip`. */
export function onSecondCall(
  { variedTrip, probes }: BaselineRuns & { variedTrip: Seen<ConverseCase> },
  diagnoses: Diagnosis<ToolRoundTrip>[],
): Finding | undefined {
  const [, first, second] = variedTrip.everyRun.map((run) => toolRoundTripOf({ ...run, question: '' }, probes));
  const found = first && second && !firstOf(first, [notAskedForTool, ...diagnoses]) && firstOf(second, diagnoses);
  if (!found) return undefined;
  const input = 'a second question about the same city, with no unit this time and no reload';
  const lead = 'The first question went well, so look for something that is kept from one call to the next.';
  return withExplanation({ ...found, input }, second, (_, { hint }) => ({ hint: `${lead} ${hint}` }));
}

export const roundTripDiagnoses: Diagnosis<ToolRoundTrip>[] = [
  notAskedForTool,
  questionMissing,
  noToolRan([]),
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
