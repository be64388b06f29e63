import type { Diagnosis } from 'toolgrade/authoring';
import { mistakeOfRow, type Row } from 'toolgrade/diagnoses';
import { type LoopStep, quoteForReport, resultText } from '../steps.ts';

// Declares a mistake in one step of the agent's loop. It applies if `when` returns a truthy value (`Found`), which the
// row's other functions then get. By default it shows the result that was sent, and names the file but no line.
export const row = <Found, Step extends LoopStep = LoopStep>(
  given: Row<Step, Found> & Required<Pick<Row<Step, Found>, 'when' | 'expected'>>,
): Diagnosis<Step> =>
  mistakeOfRow<Step, Found>({
    seen: (step) => quoteForReport(step, resultText(step)),
    input: ({ input }) => input,
    where: ({ file }) => ({ file }),
    ...given,
  });
