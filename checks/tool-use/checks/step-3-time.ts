import { type Check, check, firstOf, noResult, pairingBroken, passed } from 'toolgrade/authoring';
import { unlessOnePasses } from 'toolgrade/diagnoses';
import { BOTH_TOOLS, conversationCase, type SharedCases, TIME_TOOL_CALL, timeToolCase } from '../cases.ts';
import { defaultCalls } from '../improvise.ts';
import { toolNotRun } from '../mistakes/dispatch.ts';
import { resultLost } from '../mistakes/payload.ts';
import { finalAnswerWrong } from '../mistakes/returned.ts';
import { notAskedForTool } from '../mistakes/round-trip.ts';
import { schemaUnusable } from '../mistakes/schema.ts';
import { noClockTime, timeFrozen, timeIsWrong, timeZoneLeaksBetweenCalls, toTimeCalls } from '../mistakes/time.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, TIME_TOOL } from '../reading/schemas.ts';
import { baselineRoundTrips, eachTripOf, roundTripsWithResults, type ToolRoundTrip } from '../reading/trips.ts';

const STEP_LABEL = 'Step 3, independent stage';
/** No two zones are 3 hours 17 minutes apart, so a time that was read at load is right for no zone. */
const CLOCK_BEHIND_MS = (3 * 60 + 17) * 60_000;

/**
 * Any conversation of a script may show that get_time works. But where one asks the time itself, runs the tool and
 * sends a result, it is the learner's attempt, and only that conversation counts.
 */
function timeTripsAmong(trips: ToolRoundTrip[]): ToolRoundTrip[] {
  const attempts = trips.filter(
    (trip) =>
      trip.opening &&
      defaultCalls(trip.opening.request)[0]?.name === TIME_TOOL_CALL.name &&
      trip.toolRuns.some(({ name }) => name === TIME_TOOL_CALL.name) &&
      trip.results.length > 0,
  );
  return attempts.length > 0 ? attempts : trips;
}

export const timeChecks = ({ ordinary, timeCalls }: SharedCases): Check[] => [
  check({
    id: 'time-tool',
    title: 'get_time has a schema and a place in the registry',
    step: STEP_LABEL,
    points: 5,
    // A time for any one zone is enough here, and a tool with a table of its own may know only these two.
    cases: { exports: READ_EXPORTS_CASE, timeCalls, plainNames: ['UTC', 'Tokyo'].map(timeToolCase) },
    judge: (seen) =>
      schemaUnusable(exportedToolSchema(seen.exports, TIME_TOOL)) ??
      unlessOnePasses(toTimeCalls([...seen.timeCalls, ...seen.plainNames]), [noClockTime]),
  }),
  check({
    id: 'time-accurate',
    title: 'get_time gives the real time in each zone',
    step: STEP_LABEL,
    points: 5,
    needs: ['time-tool'],
    cases: {
      timeCalls,
      laterCall: { ...timeToolCase('Asia/Tokyo'), world: { clockBehindMs: CLOCK_BEHIND_MS } },
      secondZone: { ...timeToolCase('Europe/Paris'), earlierArgs: timeToolCase('Asia/Tokyo').args },
    },
    judge: (seen) =>
      firstOf(toTimeCalls(seen.timeCalls), [timeIsWrong]) ??
      firstOf(toTimeCalls([seen.laterCall]), [noClockTime, timeFrozen]) ??
      firstOf(toTimeCalls([seen.secondZone]), [timeZoneLeaksBetweenCalls]),
  }),
  check({
    id: 'time-roundtrip',
    title: 'the round-trip works for get_time too',
    step: STEP_LABEL,
    points: 10,
    needs: ['time-tool', 'final-answer'],
    headline: true,
    cases: {
      ...ordinary,
      timeTrip: conversationCase(
        [[TIME_TOOL_CALL]],
        { question: 'What time is it in London?', inEachConversation: true },
        BOTH_TOOLS,
      ),
    },
    judge(seen) {
      const trips = baselineRoundTrips(seen);
      // Pairing that is broken in the ordinary case has already cost tool-result.
      const pairing = firstOf([...trips, ...roundTripsWithResults(seen)], [noResult, pairingBroken])
        ? []
        : [pairingBroken];
      return (
        unlessOnePasses(timeTripsAmong(eachTripOf(seen.timeTrip, seen.probes)), [
          notAskedForTool,
          toolNotRun(trips),
          noResult,
          ...pairing,
          resultLost,
          finalAnswerWrong,
        ]) ?? passed('With both tools advertised, get_time ran and its result reached the model.')
      );
    },
  }),
];
