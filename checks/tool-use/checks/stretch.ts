// The bonus checks: several calls, bad calls, no call, and one dispatcher (a function that runs a tool by its name).
// A trip is a recorded round-trip with the model, and `ordinary` has the two basic ones, which ask for the weather.
import {
  anyOf,
  type Check,
  type ConverseCase,
  check,
  type Diagnosis,
  type Finding,
  firstOf,
  notBegun,
  oneOf,
  requestFaulty,
  type Seen,
  stoppedIn,
} from 'toolgrade/authoring';
import { unlessOnePasses } from 'toolgrade/diagnoses';
import { BOTH_TOOLS, conversationCase, type SharedCases, timeToolCall, toolSpies, weatherToolCall } from '../cases.ts';
import { dispatcherBypassed, dispatcherSignatureWrong } from '../mistakes/dispatch.ts';
import { finalAnswerWrong } from '../mistakes/returned.ts';
import { answerWrongOnlyHere, noToolRan, notAskedForTool } from '../mistakes/round-trip.ts';
import {
  badCallMishandled,
  callsMishandled,
  directAnswerMishandled,
  errorAlwaysTheSame,
  mixedCallsMishandled,
} from '../mistakes/unusual.ts';
import {
  type BaselineRuns,
  baselineRoundTrips,
  roundTripPerConversation,
  type ToolRoundTrip,
  toolRoundTripOf,
} from '../reading/trips.ts';
import { NORTHERN_ZONE } from '../zones.ts';

const STRETCH_CHECK_DEFAULTS = { step: 'Stretch', tier: 'bonus' } as const;
const inEveryConversation = { inEachConversation: 'together' } as const;

/**
 * The stretch cases earn points only if the basic weather conversation runs a tool, through the registry or not. Each
 * case then passes if the program handles it in any one of its conversations.
 */
function judgeStretchCases(
  seen: BaselineRuns,
  runs: Seen<ConverseCase>[],
  mishandled: (ordinary: ToolRoundTrip[]) => Diagnosis<ToolRoundTrip>,
): Finding | undefined {
  const trips = baselineRoundTrips(seen);
  const notRun = firstOf(trips, [notAskedForTool, noToolRan(trips)]);
  const ranToolAfterRequest = trips[0].toolRuns.some(({ after }) => after > 0);
  if (notRun && !ranToolAfterRequest) return notRun;
  return firstOf(runs, [
    (run) =>
      unlessOnePasses(roundTripPerConversation(run, seen.probes), [
        requestFaulty,
        mishandled(trips),
        answerWrongOnlyHere(trips),
      ]),
  ]);
}

export function stretchChecks({
  ordinary,
  inFahrenheit,
  withoutUnit,
  directAnswer,
  unknownTool,
  climate,
  anthropicTrips: [anthropicFirst],
}: SharedCases): Check[] {
  const { city } = inFahrenheit;
  const [firstCity = city] = Object.keys(climate.cities);
  const [fahrenheitCall, defaultUnitCall] = [weatherToolCall(inFahrenheit), weatherToolCall(withoutUnit)];
  const noCity = weatherToolCall({ unit: 'celsius' });
  const wrongUnit = weatherToolCall({ city, unit: oneOf(['kelvin', 'rankine', 'reaumur']) });
  const severalCalls = conversationCase(
    [
      [fahrenheitCall, defaultUnitCall],
      [timeToolCall(NORTHERN_ZONE), weatherToolCall({ city: firstCity, unit: 'celsius' })],
    ],
    { ...inEveryConversation, question: 'What are the weather and the time in Paris?' },
    { tools: BOTH_TOOLS, remarks: ['', 'I need two more things.'] },
  );
  const badCalls = [...[noCity, wrongUnit].map((call) => conversationCase([[call]], inEveryConversation)), unknownTool];
  const mixedCalls = conversationCase(
    [
      [{ name: 'get_forecast', args: { city } }, fahrenheitCall, wrongUnit],
      [noCity, defaultUnitCall],
    ],
    inEveryConversation,
  );
  return [
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'two-tools',
      title: 'two tools in one question are both answered',
      points: 4,
      needs: ['time-roundtrip'],
      cases: { ...ordinary, severalCalls },
      judge: (seen) => notBegun(seen.firstTrip) ?? judgeStretchCases(seen, [seen.severalCalls], callsMishandled),
    }),
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'bad-arguments',
      title: 'a bad call goes back to the model as an error',
      points: 4,
      needs: ['final-answer'],
      cases: { ...ordinary, badCalls, severalCalls, mixedCalls },
      judge(seen) {
        const trips = seen.badCalls.map((run) => toolRoundTripOf(run, seen.probes));
        // A program that cannot answer several good calls has lost two-tools for that, and is not tried on a mixture.
        const mixed = judgeStretchCases(seen, [seen.severalCalls], callsMishandled) ? [] : [seen.mixedCalls];
        return (
          notBegun(seen.firstTrip) ??
          judgeStretchCases(seen, seen.badCalls, (usual) =>
            anyOf(badCallMishandled(usual), errorAlwaysTheSame(trips)),
          ) ??
          judgeStretchCases(seen, mixed, mixedCallsMishandled)
        );
      },
    }),
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'no-tool',
      title: 'a direct answer is returned as it is',
      points: 2,
      needs: ['tool-run'],
      cases: { ...ordinary, directAnswer },
      judge: (seen) =>
        notBegun(seen.firstTrip) ??
        judgeStretchCases(seen, [seen.directAnswer], (usual) => anyOf(directAnswerMishandled(usual), finalAnswerWrong)),
    }),
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'one-dispatcher',
      title: 'each round-trip goes through one dispatcher',
      points: 3,
      needs: ['anthropic-roundtrip', 'tool-run'],
      cases: {
        firstTrip: ordinary.firstTrip,
        anthropicFirst,
        dispatch: { call: 'dispatcher', args: ['get_weather', inFahrenheit], spy: toolSpies() },
      },
      judge(seen, { hasCheck }) {
        const trips = [seen.firstTrip, ...(hasCheck('anthropic-roundtrip') ? [seen.anthropicFirst] : [])].map((run) =>
          toolRoundTripOf(run, []),
        );
        const stoppedFirst = (trip: ToolRoundTrip): Finding | undefined =>
          trip.toolRuns.length > 0 ? undefined : stoppedIn(trip, 'a tool is run');
        const found = firstOf(trips, [stoppedFirst, dispatcherBypassed]);
        return found
          ? (notBegun(seen.dispatch, seen.dispatch.symbol) ?? found)
          : dispatcherSignatureWrong(seen.dispatch);
      },
    }),
  ];
}
