import type { Evidence } from '../graders/evidence/evidence.ts';
import type { LiveCaseName } from './cases.ts';
import { check, passed, type Verdict } from './check.ts';
import { inLiveTrip } from './diagnoses/live.ts';
import { anthropicTrip, wholeTrip } from './diagnoses/round-trip.ts';
import { clip, showCall } from './diagnoses/show.ts';
import { tokenDiagnoses, tokenGrowth } from './diagnoses/tokens.ts';
import { type Diagnosis, viewsOf } from './diagnoses/trip.ts';
import { finalAnswer, toolResult } from './step-3-roundtrip.ts';
import { timeRoundtrip } from './step-3-time.ts';
import { tokenDelta } from './step-5-chatty.ts';
import { anthropicRoundtrip } from './step-6-anthropic.ts';

const live = { tier: 'live', points: 0, about: 'ollama' } as const;

function judgeTrip(evidence: Evidence, name: LiveCaseName, diagnoses: Diagnosis[]): Verdict {
  const { calls = [], finalText = '' } = viewsOf(evidence, name)[0] ?? {};
  const story = `${evidence.liveModels[name]} asked for ${calls.map(showCall)}, then said: ${clip(finalText.trim(), 160)}`;
  return inLiveTrip(evidence, name, diagnoses) ?? passed(story);
}

export const liveRoundtrip = check({
  ...live,
  id: 'live-roundtrip',
  title: 'the round-trip works with a real model',
  step: 'Step 3',
  headline: true,
  live: { cases: ['liveWeather'], twins: [toolResult, finalAnswer] },
  judge: (evidence) => judgeTrip(evidence, 'liveWeather', wholeTrip),
});

export const liveTime = check({
  ...live,
  id: 'live-time',
  title: 'a real model uses get_time',
  step: 'Step 3, independent stage',
  live: { cases: ['liveTime'], twins: [toolResult, timeRoundtrip] },
  judge: (evidence) => judgeTrip(evidence, 'liveTime', wholeTrip),
});

export const liveTokenDelta = check({
  ...live,
  id: 'live-token-delta',
  title: "a chatty tool shows in a real model's input tokens",
  step: 'Step 5',
  live: { cases: ['liveWeather', 'liveChatty'], twins: [tokenDelta] },
  judge: (evidence) =>
    inLiveTrip(evidence, 'liveWeather', tokenDiagnoses) ??
    inLiveTrip(evidence, 'liveChatty', tokenDiagnoses) ??
    tokenGrowth(evidence, 'liveWeather', 'liveChatty'),
});

export const liveAnthropic = check({
  ...live,
  id: 'live-anthropic',
  title: 'the Anthropic round-trip works with a real model',
  step: 'Step 6',
  about: 'anthropic',
  live: { cases: ['liveAnthropic'], twins: [anthropicRoundtrip] },
  judge: (evidence) => judgeTrip(evidence, 'liveAnthropic', anthropicTrip),
});
