// The checks of a round-trip ("trip"): the tool is run from the learner's registry of tools, its result goes back, and
// the model's answer is returned. `ordinary` has two plain trips, and `variedTrip` has awkward inputs.
import {
  type Check,
  type ConverseCase,
  check,
  type Diagnosis,
  firstOf,
  noResult,
  pairingBroken,
  requestFaulty,
  type Seen,
} from 'toolgrade/authoring';
import { CITY_NAME_HALVES, codeExecuted } from 'toolgrade/diagnoses';
import { conversationCase, type SharedCases, weatherToolCall } from '../cases.ts';
import { toolNotRun } from '../mistakes/dispatch.ts';
import { resultIdenticalToOtherRun, resultLost, resultMisreported } from '../mistakes/payload.ts';
import { finalAnswerWrong } from '../mistakes/returned.ts';
import { noToolRan, notAskedForTool, onSecondCall } from '../mistakes/round-trip.ts';
import { atStepThreeMarker } from '../mistakes/starter.ts';
import {
  type BaselineRuns,
  baselineRoundTrips,
  roundTripsWithResults,
  type ToolRoundTrip,
  toolFailsAlone,
  toolRoundTripOf,
} from '../reading/trips.ts';

const STEP_LABEL = 'Step 3';

const CITY_EXPRESSION = CITY_NAME_HALVES.map((half) => `"${half}"`).join(' + ');

/** These arguments are code and not JSON, for a program that evaluates only what it cannot parse. */
const EXPRESSION_TRIP = conversationCase([
  [{ ...weatherToolCall({ city: CITY_EXPRESSION }), rawArguments: `{"city": ${CITY_EXPRESSION}}` }],
]);

/**
 * The two basic round-trips, and the varied one unless `earlier` finds a mistake in it. A slip that only the varied one
 * shows then costs one check, and not every later one too.
 */
function tripsUnspoiltBy(
  seen: BaselineRuns & { variedTrip: Seen<ConverseCase> },
  earlier: Diagnosis<ToolRoundTrip>[],
): ToolRoundTrip[] {
  const varied = toolRoundTripOf(seen.variedTrip, seen.probes);
  const found = firstOf(varied, earlier);
  // A result that is written into the code is no slip, and earns nothing later either.
  const isSpoilt = found ? found.mistake !== 'canned-result' : toolFailsAlone(varied);
  return [...baselineRoundTrips(seen), ...(isSpoilt ? [] : [varied])];
}

/** If the program just ended before a second request, this points at the line that the handout says to replace. */
const resultNotSentBack: Diagnosis<ToolRoundTrip>[] = [
  notAskedForTool,
  (trip) => (trip.next || trip.outcome.kind === 'stopped' ? noResult(trip) : atStepThreeMarker(noResult(trip))),
];

export function roundTripChecks({
  ordinary,
  variedTrip,
  timeCalls,
  timeTrip,
  unknownTool,
  directAnswer,
}: SharedCases): Check[] {
  const codeTrips = [ordinary.firstTrip, variedTrip, timeTrip, unknownTool, EXPRESSION_TRIP];
  return [
    check({
      id: 'tool-run',
      title: "the registry's entry runs with the model's arguments",
      step: STEP_LABEL,
      points: 10,
      needs: ['tool-request', 'registry-dispatch'],
      cases: { ...ordinary, variedTrip, directAnswer },
      judge(seen) {
        const trips = tripsUnspoiltBy(seen, [requestFaulty]);
        const found = firstOf(trips, [notAskedForTool, toolNotRun(trips)]);
        // Code that finds the function by evaluating its name has no use for the registry.
        const isByEval = found?.mistake === 'registry-bypassed' && firstOf(trips, [codeExecuted(seen.directAnswer)]);
        return isByEval || (found ?? onSecondCall(seen, [toolNotRun(trips)]));
      },
    }),
    check({
      id: 'no-eval',
      title: "the model's text is never run as code",
      step: STEP_LABEL,
      points: 5,
      needs: ['tool-run'],
      cases: { ...ordinary, codeTrips, timeCalls, directAnswer },
      judge(seen) {
        const trips = baselineRoundTrips(seen);
        return (
          firstOf([...seen.codeTrips, ...seen.timeCalls.everyRun.slice(-1)], [codeExecuted(seen.directAnswer)]) ??
          firstOf(trips, [notAskedForTool, noToolRan(trips)])
        );
      },
    }),
    check({
      id: 'tool-result',
      title: 'the result goes back under the id of the call',
      step: STEP_LABEL,
      points: 15,
      needs: ['tool-run'],
      cases: { ...ordinary, variedTrip },
      judge(seen) {
        const [first, second] = baselineRoundTrips(seen);
        const trips = tripsUnspoiltBy(seen, [notAskedForTool, noToolRan([first, second])]);
        return (
          firstOf(trips, [...resultNotSentBack, pairingBroken, resultLost, resultMisreported]) ??
          resultIdenticalToOtherRun(first)(second) ??
          firstOf(roundTripsWithResults(seen), [pairingBroken]) ??
          onSecondCall(seen, [noResult, pairingBroken])
        );
      },
    }),
    check({
      id: 'final-answer',
      title: "the model's final text is the answer",
      step: STEP_LABEL,
      points: 5,
      needs: ['tool-result'],
      cases: { ...ordinary, variedTrip },
      judge: (seen) =>
        firstOf(tripsUnspoiltBy(seen, resultNotSentBack), [...resultNotSentBack, finalAnswerWrong]) ??
        onSecondCall(seen, [finalAnswerWrong]),
    }),
  ];
}
