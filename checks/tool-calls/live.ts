// Judges a round-trip with a real ("live") model. Such a model may do anything, so unless the first request was faulty,
// the check fails only if the server answered and the model asked for the tool that the test case expects.

import { show } from '../../graders/base/show.ts';
import { skipped } from '../../graders/lab/authoring/mistake.ts';
import type { Finding, Verdict } from '../../graders/lab/check.ts';
import { replyOf, showCall } from '../../graders/model/conversation.ts';
import { scriptedCalls } from '../../graders/model/script.ts';
import { requestFaulty } from './mistakes/request.ts';
import type { Trip } from './trip.ts';

/**
 * Returns the finding `found`, or skips the check if the real model or its server is to blame. `oddBehaviour` describes
 * anything odd that the model did, which a correct program need not handle.
 */
export function liveVerdict(trip: Trip, found: Finding | undefined, oddBehaviour?: string): Verdict | undefined {
  if (found && requestFaulty(trip)) return found;
  const excuse = serverFailed(trip) ?? describeMissingToolCall(trip) ?? (found && oddBehaviour);
  return excuse ? skipped(`Not judged: ${excuse}.`) : found;
}

function serverFailed({ exchanges }: Trip): string | undefined {
  const answer = exchanges.map((exchange) => exchange.answer).find(({ kind }) => kind === 'unavailable');
  return answer && 'message' in answer ? answer.message : undefined;
}

function describeMissingToolCall({ requested, case: testCase, opening }: Trip): string | undefined {
  const wanted = scriptedCalls(testCase)[0]?.[0]?.name;
  if (requested.some(({ name }) => name === wanted)) return undefined;
  const instead =
    requested.length > 0 ? `asked for ${requested.map(showCall)}` : `said ${show(replyOf(opening)?.text)}`;
  return `the model did not ask for ${wanted}; it ${instead}`;
}
