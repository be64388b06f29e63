import type { CaseName } from './cases.ts';
import { check, passed } from './check.ts';
import { answerWrong } from './diagnoses/answer.ts';
import { codeExecuted, toolNotRun } from './diagnoses/dispatch.ts';
import { requestFaulty } from './diagnoses/request.ts';
import { noResult, pairingBroken, resultLost, resultSameAsIn } from './diagnoses/result.ts';
import { asked } from './diagnoses/round-trip.ts';
import { inTrips } from './diagnoses/trip.ts';
import { registryDispatch } from './step-1-tool.ts';
import { toolRequest } from './step-2-request.ts';

/** Two cases, so that no fixed argument, result or answer fits both. */
export const ORDINARY: CaseName[] = ['tokyo', 'reykjavik'];
const CODE: CaseName[] = ['codeAsArguments', 'codeAsCity', 'codeAsName', 'codeInName'];

export const toolRun = check({
  id: 'tool-run',
  title: "the registry's entry runs with the model's arguments",
  step: 'Step 3',
  points: 10,
  needs: [toolRequest, registryDispatch],
  about: 'ollama',
  judge: (evidence) => inTrips(evidence, ORDINARY, [...asked, toolNotRun]) ?? passed(),
});

export const noEval = check({
  id: 'no-eval',
  title: "the model's text is never run as code",
  step: 'Step 3',
  points: 5,
  needs: [toolRun],
  about: 'ollama',
  judge: (evidence) =>
    inTrips(evidence, CODE, [codeExecuted]) ??
    inTrips(evidence, ORDINARY, [...asked, toolNotRun]) ??
    inTrips(evidence, CODE, [requestFaulty]) ??
    passed(),
});

export const toolResult = check({
  id: 'tool-result',
  title: 'the result goes back under the id of the call',
  step: 'Step 3',
  points: 15,
  needs: [toolRun],
  about: 'ollama',
  judge: (evidence) =>
    inTrips(evidence, ORDINARY, [...asked, noResult, pairingBroken, resultLost]) ??
    inTrips(evidence, ['reykjavik'], [resultSameAsIn('tokyo')]) ??
    passed(),
});

export const finalAnswer = check({
  id: 'final-answer',
  title: "the model's final text is the answer",
  step: 'Step 3',
  points: 5,
  needs: [toolResult],
  about: 'ollama',
  judge: (evidence) => inTrips(evidence, ORDINARY, [...asked, noResult, answerWrong]) ?? passed(),
});
