import { answersIn, type Check, check, notBegun, stoppedIn } from 'toolgrade/authoring';
import { headingsIn, mistakeOfRow, writtenTextOf } from 'toolgrade/diagnoses';

const QUESTION_COUNT = 2;
const EXPECTED_LAYOUT = 'two ## headings, each with an answer beneath it';

const reflectionUnanswered = mistakeOfRow({
  code: 'reflection-unanswered',
  when: (seen) => answersIn(seen).length < QUESTION_COUNT,
  message: 'A question has no answer.',
  expected: EXPECTED_LAYOUT,
  seen: (seen) => `${headingsIn(seen).length} such headings, ${answersIn(seen).length} answered`,
  hint: 'Keep both questions as ## headings, and write your answer beneath each, outside the comment.',
});

export const reflectionCheck: Check = check({
  id: 'reflection',
  title: 'both reflection questions are answered',
  step: 'Reflection',
  tier: 'bonus',
  points: 2,
  writtenAnswers: 'Reflection',
  cases: { written: { read: 'reflection' } },
  judge({ written }) {
    const isUntouched =
      answersIn(written).length === 0 && (headingsIn(written).length > 0 || !writtenTextOf(written).trim());
    return (
      notBegun(written) ??
      stoppedIn(written, EXPECTED_LAYOUT) ??
      (isUntouched ? { status: 'not-begun', what: written.file, run: written } : reflectionUnanswered(written))
    );
  },
});
