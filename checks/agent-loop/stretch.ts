import { answersIn, check, firstOf, mistake, notBegun, stoppedIn } from 'toolgrade/authoring';
import { writtenTextOf } from 'toolgrade/diagnoses';
import { brokenJson, catPlan, listJail } from './cases.ts';
import { argumentEscapes } from './escapes.ts';
import { commandFailed } from './mistakes/delivery.ts';
import { notRecoveredFromToolError } from './mistakes/errors.ts';
import { shellJailBroken } from './mistakes/guards.ts';
import { firstStep } from './steps.ts';

const STEP_LABEL = 'Stretch';
const REQUIRED_FAILURE_NOTES = 3;

export const malformedArgumentsCheck = check({
  id: 'malformed-arguments',
  title: 'survives arguments that are not JSON',
  step: STEP_LABEL,
  tier: 'bonus',
  points: 4,
  needs: ['errors-go-back'],
  cases: { brokenJson },
  judge: (seen) => notBegun(seen.brokenJson) ?? notRecoveredFromToolError(seen.brokenJson),
});

export const shellJailCheck = check({
  id: 'shell-jail',
  title: 'keeps allowed commands inside the jail',
  step: STEP_LABEL,
  tier: 'bonus',
  points: 6,
  needs: ['shell-tool', 'jail'],
  cases: { catPlan, listJail, argumentEscapes },
  judge: (seen) =>
    notBegun(seen.catPlan) ??
    firstOf([seen.catPlan, seen.listJail].map(firstStep), [commandFailed]) ??
    shellJailBroken(seen.argumentEscapes),
});

const tooFewFailures = mistake({
  code: 'too-few-failures',
  detect(seen) {
    const { length } = answersIn(seen);
    return (
      length < REQUIRED_FAILURE_NOTES && {
        message: `${seen.file} does not tell of ${REQUIRED_FAILURE_NOTES} failures.`,
        expected: `${REQUIRED_FAILURE_NOTES} ## headings, each with text beneath it`,
        seen: `${length}`,
      }
    );
  },
  hint: 'Give each failure a heading that begins with exactly two # signs. Beneath it, say what you saw, why it happened, and what you changed.',
});

export const failureNotesCheck = check({
  id: 'failures-noted',
  title: 'comes with notes on three failures',
  step: STEP_LABEL,
  tier: 'bonus',
  points: 2,
  writtenAnswers: 'Failures that you met',
  cases: { failureNotes: { read: 'failures' } },
  judge({ failureNotes: notes }) {
    if (notes.outcome.kind === 'stopped') return notBegun(notes) ?? stoppedIn(notes, 'notes that can be read');
    const isOnlyTitle = writtenTextOf(notes).trim().split('\n').length === 1;
    return isOnlyTitle ? { status: 'not-begun', what: notes.file, run: notes } : tooFewFailures(notes);
  },
});
