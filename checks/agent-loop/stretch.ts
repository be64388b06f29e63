// The lab's bonus checks. `notBegun` skips one, rather than failing it, if the learner has not started on its file.
import { answersIn, type Check, check, firstOf, notBegun, stoppedIn } from 'toolgrade/authoring';
import { mistakeOfRow, writtenTextOf } from 'toolgrade/diagnoses';
import { attemptsIn } from './batch.ts';
import { fiveSteps, readPlan } from './cases.ts';
import { brokenJson } from './error-cases.ts';
import { argumentEscapes } from './escapes.ts';
import { commandFailed, readFailed } from './mistakes/delivery.ts';
import { notRecovered } from './mistakes/errors.ts';
import { shellJailBroken } from './mistakes/guards.ts';
import { loopBroken } from './mistakes/loop.ts';
import { firstStep, scriptedSteps } from './steps.ts';
import { ordinaryCommands } from './tool-cases.ts';

const REQUIRED_FAILURE_NOTES = 3;

const tooFewFailures = mistakeOfRow({
  code: 'too-few-failures',
  when: (seen) => answersIn(seen).length < REQUIRED_FAILURE_NOTES,
  message: ({ file }) => `${file} does not tell of ${REQUIRED_FAILURE_NOTES} failures.`,
  expected: `${REQUIRED_FAILURE_NOTES} ## headings, each with text beneath it`,
  seen: (seen) => `${answersIn(seen).length}`,
  hint: 'Give each failure a heading that begins with exactly two # signs. Beneath it, say what you saw, why it happened, and what you changed.',
});

export const stretchChecks = (): Check[] => [
  check({
    id: 'malformed-arguments',
    title: 'survives arguments that are not JSON',
    step: 'Stretch',
    tier: 'bonus',
    points: 4,
    needs: ['errors-go-back'],
    cases: { brokenJson, readPlan, fiveSteps },
    judge: (seen) =>
      notBegun(seen.brokenJson) ??
      readFailed(firstStep(seen.readPlan)) ??
      notRecovered(scriptedSteps(seen.brokenJson), Boolean(loopBroken(seen.fiveSteps))),
  }),
  check({
    id: 'shell-jail',
    title: 'keeps allowed commands inside the jail',
    step: 'Stretch',
    tier: 'bonus',
    points: 6,
    needs: ['shell-tool', 'jail'],
    cases: { ordinaryCommands, argumentEscapes },
    judge: (seen) =>
      notBegun(seen.ordinaryCommands) ??
      firstOf(attemptsIn(seen.ordinaryCommands), [commandFailed]) ??
      shellJailBroken(attemptsIn(seen.argumentEscapes)),
  }),
  check({
    id: 'failures-noted',
    title: 'comes with notes on three failures',
    step: 'Stretch',
    tier: 'bonus',
    points: 2,
    writtenAnswers: 'Failures that you met',
    cases: { failureNotes: { read: 'failures' } },
    judge({ failureNotes: notes }) {
      if (notes.outcome.kind === 'stopped') return notBegun(notes) ?? stoppedIn(notes, 'notes that can be read');
      const isOnlyTitle = writtenTextOf(notes).trim().split('\n').length === 1;
      return isOnlyTitle ? { status: 'not-begun', what: notes.file, run: notes } : tooFewFailures(notes);
    },
  }),
];
