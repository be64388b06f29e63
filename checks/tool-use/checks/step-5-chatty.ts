// The checks of what a result's size costs. The grader makes a tool "chatty" by adding x's (noise) to its result.
import { type Check, check, firstOf, passed, skipped, stoppedIn, type Verdict } from 'toolgrade/authoring';
import { repliesOf } from 'toolgrade/diagnoses';
import type { SharedCases } from '../cases.ts';
import { messagePadded } from '../mistakes/payload.ts';
import { tokenCountWrong } from '../mistakes/returned.ts';
import { onSecondCall, tokenComparisonBlockers } from '../mistakes/round-trip.ts';
import { noTemperature, paddingLeftInResult, weatherCallsIn } from '../mistakes/weather.ts';
import { baselineRoundTrips, type ToolRoundTrip, toolRoundTripOf } from '../reading/trips.ts';

const STEP_LABEL = 'Step 5';
/** The filler added to a result takes 8 characters per token, so one extra token per 12 shows that most was counted. */
const CHARACTERS_PER_TOKEN = 12;

const noiseCharactersSent = ({ turns }: ToolRoundTrip): number =>
  turns.reduce((sum, { text }) => sum + (text.match(/x{8,}/g) ?? []).join('').length, 0);

/**
 * Compares the input tokens of the last request in two runs: one with the tool's normal result (lean), and one with
 * filler added to that result (chatty). Both runs must already be known to be correct.
 */
export function judgeTokenGrowth(leanTrip: ToolRoundTrip, chattyTrip: ToolRoundTrip): Verdict {
  const lean = repliesOf(leanTrip).at(-1)?.inputTokens ?? 0;
  const { inputTokens: chatty = 0, cappedBy } = repliesOf(chattyTrip).at(-1) ?? {};
  const counts = `${lean} input tokens lean, ${chatty} chatty${chattyTrip.liveModel ? '' : ' (estimates)'}`;
  const capped = cappedBy ? ` The chatty count was capped by the model's context window of ${cappedBy} tokens.` : '';
  if (chatty - lean >= chattyTrip.appendedLength / CHARACTERS_PER_TOKEN)
    return passed(`${counts}: ${chatty - lean} more.${capped}`);

  if (chattyTrip.toolRuns.length === 0)
    return passed(`${counts}. The grader adds its noise in the registry, which your round-trip does not use.`);
  const sent = noiseCharactersSent(chattyTrip) - noiseCharactersSent(leanTrip);
  if (sent < chattyTrip.appendedLength)
    return passed(
      `${counts}. The tool gave ${chattyTrip.appendedLength} characters of noise, and your round-trip cut that to ${sent}.`,
    );
  // All of the noise was sent, so a small count is the server's doing. The scripted model's counts always grow.
  return skipped(`${counts}: the server did not count all that was sent.${capped}`);
}

export const chattyChecks = ({ ordinary, variedTrip, chattyTrip, registryCalls }: SharedCases): Check[] => [
  check({
    id: 'token-delta',
    title: 'a chatty tool shows in the input tokens',
    step: STEP_LABEL,
    points: 10,
    needs: ['tool-result'],
    headline: true,
    cases: { ...ordinary, variedTrip, chattyTrip },
    judge(seen) {
      const trips = baselineRoundTrips(seen);
      const [lean, chatty] = [trips[0], toolRoundTripOf(seen.chattyTrip, seen.probes)];
      return (
        firstOf([lean, chatty], tokenComparisonBlockers(trips)) ??
        onSecondCall(seen, [tokenCountWrong]) ??
        judgeTokenGrowth(lean, chatty)
      );
    },
  }),
  check({
    id: 'lean-result',
    title: 'the weather result is lean',
    step: STEP_LABEL,
    points: 5,
    needs: ['registry-dispatch'],
    cases: { ...ordinary, registryCalls },
    judge(seen) {
      const calls = weatherCallsIn(seen.registryCalls);
      return (
        firstOf(calls, [paddingLeftInResult]) ??
        firstOf(calls.slice(0, 1), [(call) => stoppedIn(call, 'the weather'), noTemperature]) ??
        firstOf(baselineRoundTrips(seen), [messagePadded])
      );
    },
  }),
];
