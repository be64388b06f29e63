import { asObject, type JsonObject } from '../../graders/base/json.ts';
import { replyOf } from '../../graders/endpoint/conversation.ts';
import type { Evidence } from '../../graders/evidence/evidence.ts';
import type { LiveCaseName } from '../cases.ts';
import { skipped, type Verdict } from '../check.ts';
import { requestFaulty } from './request.ts';
import { show, showCall } from './show.ts';
import { type Diagnosis, inTrips, type TripView, viewsOf } from './trip.ts';

/** A finding only if the model and the server played their parts; otherwise the reason to skip. Nothing if all is well. */
export function inLiveTrip(evidence: Evidence, name: LiveCaseName, diagnoses: Diagnosis[]): Verdict | undefined {
  const [trip] = viewsOf(evidence, name);
  if (!trip) return skipped('Not run.');
  const found = inTrips(evidence, [name], diagnoses);
  if (found && requestFaulty(trip)) return found;
  const excuse = serverFailed(trip) ?? didNotAsk(trip) ?? (found && strayed(trip));
  return excuse ? skipped(`Not judged: ${excuse}.`) : found;
}

function serverFailed({ exchanges }: TripView): string | undefined {
  const answer = exchanges.map((exchange) => exchange.answer).find(({ kind }) => kind === 'unavailable');
  return answer && 'message' in answer ? answer.message : undefined;
}

function didNotAsk({ calls, tried, first }: TripView): string | undefined {
  const wanted = tried.turns[0]?.[0]?.name;
  if (calls.some(({ name }) => name === wanted)) return undefined;
  const instead = calls.length > 0 ? `asked for ${calls.map(showCall)}` : `said ${show(replyOf(first)?.text)}`;
  return `the model did not ask for ${wanted}; it ${instead}`;
}

/** What a real model may do that the lab's plain solution is not expected to survive. */
function strayed(trip: TripView): string | undefined {
  const [call, second] = trip.calls;
  const after = replyOf(trip.next);
  if (!call || second) return 'the model asked for several tools at once';
  if (after?.calls.length) return 'the model asked for a tool again';
  if (after && !after.text.trim()) return 'the model gave an empty answer';
  return isSound(call.name, asObject(call.args))
    ? undefined
    : `the model asked for ${showCall(call)}, which the tool cannot answer`;
}

function isSound(name: string, { city, unit = 'celsius', timezone, ...others }: JsonObject): boolean {
  if (Object.keys(others).length > 0) return false;
  if (name !== 'get_time')
    return typeof city === 'string' && city !== '' && (unit === 'celsius' || unit === 'fahrenheit') && !timezone;
  return !city && Intl.supportedValuesOf('timeZone').some((zone) => zone === timezone);
}
