// The checks that run the learner's round-trip with a real model. They earn no points. `probes` are the grader's direct
// calls of the learner's tools, which show what results to expect.
import {
  asObject,
  type Check,
  check,
  type Diagnosis,
  firstOf,
  type JsonObject,
  passed,
  replyOf,
  type Verdict,
} from 'toolgrade/authoring';
import { clip, liveVerdict, showCall } from 'toolgrade/diagnoses';
import { BOTH_TOOLS, conversationCase, type SharedCases, timeToolCall } from '../cases.ts';
import { anthropicRoundTripDiagnoses, roundTripDiagnoses, tokenComparisonBlockers } from '../mistakes/round-trip.ts';
import { type ToolRoundTrip, toolRoundTripOf } from '../reading/trips.ts';
import { judgeTokenGrowth } from './step-5-chatty.ts';

const LIVE_CHECK_DEFAULTS = { tier: 'live', points: 0 } as const;

/** Anything that a real model did which the lab's required solution is not expected to handle. */
function describeUnexpectedModelBehaviour({ requested: [call, second], next }: ToolRoundTrip): string | undefined {
  const after = replyOf(next);
  if (!call || second) return 'the model asked for several tools at once';
  if (after?.calls.length) return 'the model asked for a tool again';
  if (after && !after.text.trim()) return 'the model gave an empty answer';
  return isValidCall(call.name, asObject(call.args))
    ? undefined
    : `the model asked for ${showCall(call)}, which the tool cannot answer`;
}

function isValidCall(name: string, { city, unit = 'celsius', timezone, ...others }: JsonObject): boolean {
  if (Object.keys(others).length > 0) return false;
  if (name !== 'get_time')
    return typeof city === 'string' && city !== '' && (unit === 'celsius' || unit === 'fahrenheit') && !timezone;
  return !city && Intl.supportedValuesOf('timeZone').some((zone) => zone === timezone);
}

const diagnoseLiveRoundTrip = (trip: ToolRoundTrip, diagnoses: Diagnosis<ToolRoundTrip>[]): Verdict | undefined =>
  liveVerdict(trip, firstOf(trip, diagnoses), describeUnexpectedModelBehaviour(trip));

const liveTripVerdict = (trip: ToolRoundTrip, diagnoses: Diagnosis<ToolRoundTrip>[]): Verdict =>
  diagnoseLiveRoundTrip(trip, diagnoses) ??
  passed(
    `${trip.liveModel} asked for ${trip.requested.map(showCall)}, then said: ${clip(trip.finalText?.trim() ?? '', 160)}`,
  );

export const liveChecks = ({ ordinary: { probes }, liveWeather, liveChatty }: SharedCases): Check[] => [
  check({
    ...LIVE_CHECK_DEFAULTS,
    id: 'live-roundtrip',
    title: 'the round-trip works with a real model',
    step: 'Step 3',
    headline: true,
    waitsFor: ['tool-result', 'final-answer'],
    cases: { liveWeather, probes },
    judge: (seen) => liveTripVerdict(toolRoundTripOf(seen.liveWeather, seen.probes), roundTripDiagnoses),
  }),
  check({
    ...LIVE_CHECK_DEFAULTS,
    id: 'live-time',
    title: 'a real model uses get_time',
    step: 'Step 3, independent stage',
    waitsFor: ['tool-result', 'time-roundtrip'],
    cases: {
      liveTime: conversationCase(
        [[timeToolCall('America/New_York')]],
        { question: 'What time is it in the America/New_York time zone?', live: {} },
        { tools: BOTH_TOOLS },
      ),
      probes,
    },
    judge: (seen) => liveTripVerdict(toolRoundTripOf(seen.liveTime, seen.probes), roundTripDiagnoses),
  }),
  check({
    ...LIVE_CHECK_DEFAULTS,
    id: 'live-token-delta',
    title: "a chatty tool shows in a real model's input tokens",
    step: 'Step 5',
    waitsFor: ['token-delta'],
    cases: { liveWeather, liveChatty, probes },
    judge(seen) {
      const [lean, chatty] = [
        toolRoundTripOf(seen.liveWeather, seen.probes),
        toolRoundTripOf(seen.liveChatty, seen.probes),
      ];
      return (
        diagnoseLiveRoundTrip(lean, tokenComparisonBlockers([])) ??
        diagnoseLiveRoundTrip(chatty, tokenComparisonBlockers([])) ??
        judgeTokenGrowth(lean, chatty)
      );
    },
  }),
  check({
    ...LIVE_CHECK_DEFAULTS,
    id: 'live-anthropic',
    title: 'the Anthropic round-trip works with a real model',
    step: 'Step 6',
    waitsFor: ['anthropic-roundtrip'],
    cases: { liveAnthropic: { ...liveWeather, converse: 'anthropic', provider: 'anthropic' }, probes },
    judge: (seen) => liveTripVerdict(toolRoundTripOf(seen.liveAnthropic, seen.probes), anthropicRoundTripDiagnoses),
  }),
];
