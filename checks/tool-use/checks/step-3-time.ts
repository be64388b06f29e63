import {
  type Check,
  check,
  type Diagnosis,
  type Finding,
  firstOf,
  noResult,
  pairingBroken,
  passed,
} from 'toolgrade/authoring';
import { unlessOnePasses } from 'toolgrade/diagnoses';
import { BOTH_TOOLS, conversationCase, type SharedCases, TIME_TOOL_CALL, timeToolCase } from '../cases.ts';
import { resultLost } from '../mistakes/payload.ts';
import { finalAnswerWrong } from '../mistakes/returned.ts';
import { noToolRan, notAskedForTool } from '../mistakes/round-trip.ts';
import { schemaUnusable } from '../mistakes/schema.ts';
import {
  noClockTime,
  notInRegistry,
  timeFrozen,
  timeIsWrong,
  timeZoneLeaksBetweenCalls,
  toTimeCalls,
} from '../mistakes/time.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, TIME_TOOL } from '../reading/schemas.ts';
import { baselineRoundTrips, eachTripOf, roundTripsWithResults, type ToolRoundTrip } from '../reading/trips.ts';

const STEP_LABEL = 'Step 3, independent stage';
/** No two zones are 3 hours 17 minutes apart, so a time that was read at load is right for no zone. */
const CLOCK_BEHIND_MS = (3 * 60 + 17) * 60_000;

/**
 * A script may hold several conversations. Each one that runs get_time and sends a result must be right. If there is
 * none, it is enough that any one is.
 */
function diagnoseTimeTrips(trips: ToolRoundTrip[], diagnoses: Diagnosis<ToolRoundTrip>[]): Finding | undefined {
  const attempts = trips.filter(
    ({ toolRuns, results }) => toolRuns.some(({ name }) => name === TIME_TOOL_CALL.name) && results.length > 0,
  );
  return attempts.length > 0 ? firstOf(attempts, diagnoses) : unlessOnePasses(trips, diagnoses);
}

export const timeChecks = ({ ordinary, timeCalls }: SharedCases): Check[] => [
  check({
    id: 'time-tool',
    title: 'get_time has a schema and a place in the registry',
    step: STEP_LABEL,
    points: 5,
    cases: { exports: READ_EXPORTS_CASE, timeCalls },
    judge: (seen) =>
      schemaUnusable(exportedToolSchema(seen.exports, TIME_TOOL)) ??
      unlessOnePasses(toTimeCalls(seen.timeCalls), [notInRegistry]),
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
    needs: ['time-accurate', 'final-answer'],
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
        diagnoseTimeTrips(eachTripOf(seen.timeTrip, seen.probes), [
          notAskedForTool,
          noToolRan(trips),
          noResult,
          ...pairing,
          resultLost,
          finalAnswerWrong,
        ]) ?? passed('With both tools advertised, get_time ran and its result reached the model.')
      );
    },
  }),
];
