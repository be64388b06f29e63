import { type Reply, replyOf } from '../../graders/endpoint/conversation.ts';
import type { Evidence, Trip } from '../../graders/evidence/evidence.ts';
import type { CaseName } from '../cases.ts';
import { finding, passed, skipped, type Verdict } from '../check.ts';
import { replyNotRead, toolNotRun } from './dispatch.ts';
import { requestFaulty } from './request.ts';
import { carriersOf, noResult, resultLost } from './result.ts';
import { show } from './show.ts';
import { stoppedIn } from './stops.ts';
import { atStep, type Diagnosis, type TripView, viewsOf } from './trip.ts';

const LEAST_GROWTH = 1000;

export const repliesOf = (trip: Trip | undefined): Reply[] =>
  (trip?.exchanges ?? []).flatMap((exchange) => replyOf(exchange) ?? []);

/** In whatever role: whether it is a proper tool message is another check's business. */
const resultNotRead: Diagnosis = (trip) =>
  replyOf(trip.next) && carriersOf(trip).length > 0 ? undefined : (noResult(trip) ?? resultLost(trip));

const countWrong: Diagnosis = (trip) => {
  const { inputTokens, outcome } = trip;
  const counts = repliesOf(trip).map((reply) => reply.inputTokens);
  if (inputTokens === undefined || inputTokens === counts.at(-1)) return undefined;
  const [expected, seen] = [`${counts.at(-1)}, the input tokens of the last call`, show(inputTokens ?? undefined)];
  const stop = stoppedIn(outcome, expected);
  if (stop) return stop;
  if (inputTokens === counts[0])
    return finding('tokens-first-call', "inputTokens is the first call's count.", expected, seen);
  if (inputTokens === counts.reduce((sum, count) => sum + count)) {
    return finding('tokens-summed', 'inputTokens is the sum over all calls.', expected, seen);
  }
  return finding('tokens-wrong', 'inputTokens is not the count that the server reported.', expected, seen);
};

export const tokenDiagnoses = [requestFaulty, replyNotRead, toolNotRun, resultNotRead, atStep(4, [countWrong])];

const noiseSent = (trip: TripView | undefined): number =>
  (trip?.turns ?? []).reduce((sum, { text }) => sum + (text.match(/x{8,}/g) ?? []).join('').length, 0);

/** Compares the last call of a lean run with that of a chatty one, once both runs are known to be sound. */
export function tokenGrowth(evidence: Evidence, leanCase: CaseName, chattyCase: CaseName): Verdict {
  const [chattyTrip] = viewsOf(evidence, chattyCase);
  const [leanTrip] = viewsOf(evidence, leanCase);
  const lean = repliesOf(leanTrip).at(-1)?.inputTokens ?? 0;
  const { inputTokens: chatty = 0, cappedBy } = repliesOf(chattyTrip).at(-1) ?? {};
  const counts = `${lean} input tokens lean, ${chatty} chatty${evidence.liveModels[chattyCase] ? '' : ' (estimates)'}`;
  const capped = cappedBy ? ` The chatty count was capped by the model's context window of ${cappedBy} tokens.` : '';
  if (chatty - lean >= LEAST_GROWTH) return passed(`${counts}: ${chatty - lean} more.${capped}`);

  const wasCut = noiseSent(chattyTrip) - noiseSent(leanTrip) < (chattyTrip?.tried.noise ?? 0);
  if (wasCut) return passed(`${counts}. Your round-trip cut the noise before the model saw it.`);
  // All of the noise was sent, so a small count is the server's doing. The script's counts always grow.
  return skipped(`${counts}: the server did not count all that was sent.${capped}`);
}
