import { check, passed } from './check.ts';
import { resultPadded } from './diagnoses/result.ts';
import { tokenDiagnoses, tokenGrowth } from './diagnoses/tokens.ts';
import { inTrips } from './diagnoses/trip.ts';
import { callStopped, inCalls, noiseLeftIn, noWeather } from './diagnoses/weather.ts';
import { registryDispatch } from './step-1-tool.ts';
import { ORDINARY, toolResult } from './step-3-roundtrip.ts';

export const tokenDelta = check({
  id: 'token-delta',
  title: 'a chatty tool shows in the input tokens',
  step: 'Step 5',
  points: 10,
  needs: [toolResult],
  about: 'ollama',
  headline: true,
  judge: (evidence) =>
    inTrips(evidence, ['tokyo', 'chatty'], tokenDiagnoses) ?? tokenGrowth(evidence, 'tokyo', 'chatty'),
});

export const leanResult = check({
  id: 'lean-result',
  title: 'the weather result is lean',
  step: 'Step 5',
  points: 5,
  needs: [registryDispatch],
  about: 'getWeather',
  judge: (evidence) =>
    inCalls('REGISTRY.get_weather', evidence.registryCalls, [noiseLeftIn]) ??
    inCalls('REGISTRY.get_weather', evidence.registryCalls.slice(0, 1), [callStopped, noWeather]) ??
    inTrips(evidence, ORDINARY, [resultPadded]) ??
    passed(),
});
