// A real model may do anything, so a live run is held against the learner only if the model and the server played their parts.
import { show } from '../base/show.ts';
import { replyOf, showCall } from '../endpoint/conversation.ts';
import type { Finding, Verdict } from '../lab/check.ts';
import { skipped } from './mistake.ts';
import { requestFaulty } from './mistakes/request.ts';
import type { Trip } from './trip.ts';

/** `found`, or the reason to skip. `strayed` says what the model did, if anything, that correct work need not survive. */
export function liveVerdict(trip: Trip, found: Finding | undefined, strayed?: string): Verdict | undefined {
  if (found && requestFaulty(trip)) return found;
  const excuse = serverFailed(trip) ?? didNotAsk(trip) ?? (found && strayed);
  return excuse ? skipped(`Not judged: ${excuse}.`) : found;
}

function serverFailed({ exchanges }: Trip): string | undefined {
  const answer = exchanges.map((exchange) => exchange.answer).find(({ kind }) => kind === 'unavailable');
  return answer && 'message' in answer ? answer.message : undefined;
}

function didNotAsk({ requested, case: testCase, opening }: Trip): string | undefined {
  const wanted = testCase.model.turns[0]?.[0]?.name;
  if (requested.some(({ name }) => name === wanted)) return undefined;
  const instead =
    requested.length > 0 ? `asked for ${requested.map(showCall)}` : `said ${show(replyOf(opening)?.text)}`;
  return `the model did not ask for ${wanted}; it ${instead}`;
}
