import { asObject } from '../graders/base/json.ts';
import { returnedValue } from '../graders/run/outcome.ts';
import type { CaseName } from './cases.ts';
import { check, passed, skipped } from './check.ts';
import { answerWrong } from './diagnoses/answer.ts';
import { dispatcherBypassed } from './diagnoses/dispatch.ts';
import { notBegun } from './diagnoses/not-begun.ts';
import { requestFaulty } from './diagnoses/request.ts';
import { stoppedIn } from './diagnoses/stops.ts';
import { badCallMishandled, callsMishandled, directAnswerMishandled, wordlessError } from './diagnoses/stretch.ts';
import { inTrips, viewsOf } from './diagnoses/trip.ts';
import { toolRequest } from './step-2-request.ts';
import { finalAnswer, toolRun } from './step-3-roundtrip.ts';
import { timeRoundtrip } from './step-3-time.ts';
import { anthropicRoundtrip } from './step-6-anthropic.ts';

const stretch = { step: 'Stretch', tier: 'bonus', about: 'ollama' } as const;

const BAD_CALLS: CaseName[] = ['noCity', 'badUnit', 'unknownTool'];

export const twoTools = check({
  ...stretch,
  id: 'two-tools',
  title: 'two tools in one question are both answered',
  points: 4,
  needs: [timeRoundtrip],
  judge: (evidence) =>
    notBegun(evidence, 'tokyo') ??
    inTrips(evidence, ['bothAtOnce', 'bothInTurn'], [requestFaulty, callsMishandled, answerWrong]) ??
    passed(),
});

export const badArguments = check({
  ...stretch,
  id: 'bad-arguments',
  title: 'a bad call goes back to the model as an error',
  points: 4,
  needs: [finalAnswer],
  judge: (evidence) =>
    notBegun(evidence, 'tokyo') ??
    inTrips(evidence, BAD_CALLS, [requestFaulty, badCallMishandled, answerWrong]) ??
    passed(
      BAD_CALLS.flatMap((name) => viewsOf(evidence, name).slice(0, 1))
        .map(wordlessError)
        .find(Boolean),
    ),
});

export const noTool = check({
  ...stretch,
  id: 'no-tool',
  title: 'a direct answer is returned as it is',
  points: 2,
  needs: [toolRequest],
  judge: (evidence) =>
    notBegun(evidence, 'tokyo') ??
    inTrips(evidence, ['noTool'], [requestFaulty, directAnswerMishandled, answerWrong]) ??
    passed(),
});

export const oneDispatcher = check({
  ...stretch,
  id: 'one-dispatcher',
  title: 'both providers share one dispatcher',
  points: 3,
  needs: [anthropicRoundtrip, toolRun],
  judge(evidence) {
    const { exports, words } = evidence;
    const found = inTrips(evidence, ['tokyo', 'anthropicTokyo'], [dispatcherBypassed]);
    if (!found) return passed();
    const isAbsent =
      exports.kind === 'stopped'
        ? exports.cause === 'missing-file'
        : asObject(returnedValue(exports)).dispatcher !== 'written';
    return isAbsent ? skipped(`Not begun: ${words.runTool}.`) : (stoppedIn(exports, words.runTool) ?? found);
  },
});
