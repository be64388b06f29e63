import {
  type Check,
  type ConverseCase,
  check,
  type Diagnosis,
  type Finding,
  firstOf,
  notBegun,
  requestFaulty,
  type Seen,
  stoppedIn,
} from 'toolgrade/authoring';
import { unlessOnePasses } from 'toolgrade/diagnoses';
import { BOTH_TOOLS, conversationCase, type SharedCases, TIME_TOOL_CALL, weatherToolCall } from '../cases.ts';
import { dispatcherBypassed } from '../mistakes/dispatch.ts';
import { finalAnswerWrong } from '../mistakes/returned.ts';
import { noToolRan, notAskedForTool } from '../mistakes/round-trip.ts';
import { badCallMishandled, callsMishandled, directAnswerMishandled } from '../mistakes/unusual.ts';
import {
  type BaselineRuns,
  baselineRoundTrips,
  roundTripPerConversation,
  type ToolRoundTrip,
  toolRoundTripOf,
} from '../reading/trips.ts';

const STRETCH_CHECK_DEFAULTS = { step: 'Stretch', tier: 'bonus' } as const;
const inEveryConversation = { inEachConversation: true };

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
  if (notRun && !trips[0].toolRuns.some(({ after }) => after > 0)) return notRun;
  return firstOf(runs, [
    (run) =>
      unlessOnePasses(roundTripPerConversation(run, seen.probes), [requestFaulty, mishandled(trips), finalAnswerWrong]),
  ]);
}

export function stretchChecks({
  ordinary,
  inFahrenheit,
  withoutUnit,
  anthropicTrips: [anthropicFirst],
}: SharedCases): Check[] {
  const { city } = inFahrenheit;
  const weather = weatherToolCall(inFahrenheit);
  const both = { ...inEveryConversation, question: 'What are the weather and the time in Paris?' };
  const badCalls = [
    weatherToolCall({ unit: 'celsius' }),
    weatherToolCall({ city, unit: 'kelvin' }),
    { name: 'get_forecast', args: { city } },
  ];
  return [
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'two-tools',
      title: 'two tools in one question are both answered',
      points: 4,
      needs: ['time-roundtrip'],
      cases: {
        ...ordinary,
        bothAtOnce: conversationCase([[weather, TIME_TOOL_CALL]], both, BOTH_TOOLS),
        twoCities: conversationCase([[weather, weatherToolCall(withoutUnit)]], inEveryConversation),
        bothInTurn: conversationCase([[weather], [TIME_TOOL_CALL]], both, BOTH_TOOLS),
      },
      judge: (seen) =>
        notBegun(seen.firstTrip) ??
        judgeStretchCases(seen, [seen.bothAtOnce, seen.bothInTurn, seen.twoCities], callsMishandled),
    }),
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'bad-arguments',
      title: 'a bad call goes back to the model as an error',
      points: 4,
      needs: ['final-answer'],
      cases: { ...ordinary, badCalls: badCalls.map((call) => conversationCase([[call]], inEveryConversation)) },
      judge: (seen) => notBegun(seen.firstTrip) ?? judgeStretchCases(seen, seen.badCalls, badCallMishandled),
    }),
    check({
      ...STRETCH_CHECK_DEFAULTS,
      id: 'no-tool',
      title: 'a direct answer is returned as it is',
      points: 2,
      needs: ['tool-run'],
      cases: { ...ordinary, noTool: conversationCase([], { ...inEveryConversation, question: 'Say hello.' }) },
      judge: (seen) => notBegun(seen.firstTrip) ?? judgeStretchCases(seen, [seen.noTool], directAnswerMishandled),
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
        dispatch: { call: 'dispatcher', args: ['get_weather', inFahrenheit] },
      },
      judge(seen, { hasCheck }) {
        const trips = [seen.firstTrip, ...(hasCheck('anthropic-roundtrip') ? [seen.anthropicFirst] : [])].map((run) =>
          toolRoundTripOf(run, []),
        );
        const stoppedFirst = (trip: ToolRoundTrip): Finding | undefined =>
          trip.toolRuns.length > 0 ? undefined : stoppedIn(trip, 'a tool is run');
        const found = firstOf(trips, [stoppedFirst, dispatcherBypassed]);
        return found && (notBegun(seen.dispatch, seen.dispatch.symbol) ?? found);
      },
    }),
  ];
}
