// The diagnoses of a whole round-trip, in the order of its steps, shared by the scripted and the live checks.
import { answerWrong } from './answer.ts';
import { replyNotRead, toolNotRun } from './dispatch.ts';
import { questionMissing, requestFaulty } from './request.ts';
import { noResult, pairingBroken, resultLost } from './result.ts';
import { firstBlockAssumed } from './stretch.ts';

/** Up to the model's request for a tool, which every later step needs. */
export const asked = [requestFaulty, replyNotRead];

export const wholeTrip = [...asked, questionMissing, toolNotRun, noResult, pairingBroken, resultLost, answerWrong];

/** The Anthropic round-trip may call the function directly. */
export const anthropicTrip = [
  ...asked,
  questionMissing,
  firstBlockAssumed,
  noResult,
  pairingBroken,
  resultLost,
  answerWrong,
];
