// The checks of get_time, the tool that learners write unaided: alone, and in a round-trip ("trip") with the model.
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
import type { SharedCases } from '../cases.ts';
import { toolNotRun } from '../mistakes/dispatch.ts';
import { resultLost } from '../mistakes/payload.ts';
import { answerWrongOnlyHere, noToolRan, notAskedForTool } from '../mistakes/round-trip.ts';
import { schemaNotSentWhole, schemaUnusable } from '../mistakes/schema.ts';
import { timeCallsIn, timeToolNotInRegistry, timeWrong } from '../mistakes/time.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, TIME_TOOL } from '../reading/schemas.ts';
import {
  baselineRoundTrips,
  roundTripPerConversation,
  roundTripsWithResults,
  type ToolRoundTrip,
} from '../reading/trips.ts';

const STEP_LABEL = 'Step 3, independent stage';

/**
 * A learner's script may hold several conversations. Each one that runs get_time and sends a result must pass the
 * diagnoses. If no conversation does both, it is enough that any one passes.
 */
function diagnoseTimeTrips(trips: ToolRoundTrip[], diagnoses: Diagnosis<ToolRoundTrip>[]): Finding | undefined {
  const attempts = trips.filter(
    ({ toolRuns, results }) => toolRuns.some(({ name }) => name === TIME_TOOL.name) && results.length > 0,
  );
  return attempts.length > 0 ? firstOf(attempts, diagnoses) : unlessOnePasses(trips, diagnoses);
}

export const timeChecks = ({ ordinary, timeCalls, timeTrip }: SharedCases): Check[] => [
  check({
    id: 'time-tool',
    title: 'get_time has a schema and a place in the registry',
    step: STEP_LABEL,
    points: 5,
    cases: { exports: READ_EXPORTS_CASE, timeCalls },
    judge: (seen) =>
      schemaUnusable(exportedToolSchema(seen.exports, TIME_TOOL)) ??
      unlessOnePasses(timeCallsIn(seen.timeCalls), [timeToolNotInRegistry]),
  }),
  check({
    id: 'time-accurate',
    title: 'get_time gives the real time in each zone',
    step: STEP_LABEL,
    points: 5,
    needs: ['time-tool'],
    cases: { timeCalls },
    judge: (seen) => firstOf(timeCallsIn(seen.timeCalls), [timeWrong]),
  }),
  check({
    id: 'time-roundtrip',
    title: 'the round-trip works for get_time too',
    step: STEP_LABEL,
    points: 10,
    needs: ['time-accurate', 'tool-result'],
    headline: true,
    cases: { ...ordinary, timeTrip, exports: READ_EXPORTS_CASE },
    judge(seen) {
      const trips = baselineRoundTrips(seen);
      // If results are missing or mismatched with their calls for get_weather too, tool-result has already lost points
      // for that, so the pairing is not checked again.
      const pairing = firstOf([...trips, ...roundTripsWithResults(seen)], [noResult, pairingBroken])
        ? []
        : [pairingBroken];
      return (
        diagnoseTimeTrips(roundTripPerConversation(seen.timeTrip, seen.probes), [
          notAskedForTool,
          schemaNotSentWhole(exportedToolSchema(seen.exports, TIME_TOOL)),
          // A registry that get_weather goes past too has already cost tool-run.
          (firstOf(trips, [toolNotRun(trips)]) ? noToolRan : toolNotRun)(trips),
          noResult,
          ...pairing,
          resultLost,
          answerWrongOnlyHere(trips),
        ]) ?? passed('With both tools advertised, get_time ran and its result reached the model.')
      );
    },
  }),
];
