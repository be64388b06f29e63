import {
  asText,
  type Check,
  check,
  mistake,
  notBegun,
  type ReadCase,
  returnedValue,
  type Seen,
  stoppedIn,
} from 'toolgrade/authoring';
import { isAnswered, type Reflection, readReflection } from '../reading/reflection.ts';

export const REFLECTION: ReadCase = { read: 'reflection' };
const QUESTIONS = 2;
const EXPECTED = 'two ## headings, each with an answer beneath it';

const textIn = ({ outcome }: Seen): string => asText(returnedValue(outcome));
export const answersIn = (seen: Seen): Reflection[] => readReflection(textIn(seen)).filter(isAnswered);

const reflectionUnanswered = mistake({
  code: 'reflection-unanswered',
  detect: (seen) =>
    answersIn(seen).length < QUESTIONS && {
      message: 'A question has no answer.',
      expected: EXPECTED,
      seen: `${readReflection(textIn(seen)).length} such headings, ${answersIn(seen).length} answered`,
    },
  hint: 'Keep both questions as ## headings, and write your answer beneath each, outside the comment.',
});

export const reflection: Check = check({
  id: 'reflection',
  title: 'both reflection questions are answered',
  step: 'Reflection',
  tier: 'bonus',
  points: 2,
  cases: { written: REFLECTION },
  judge({ written }) {
    const isUntouched =
      answersIn(written).length === 0 && (readReflection(textIn(written)).length > 0 || !textIn(written).trim());
    return (
      notBegun(written) ??
      stoppedIn(written, EXPECTED) ??
      (isUntouched ? { status: 'not-begun', what: written.file, run: written } : reflectionUnanswered(written))
    );
  },
});
