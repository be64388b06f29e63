// Mistakes in sending a big result. Only its start should be sent, since a result costs tokens again at every later step.
import { markersFor, resultText } from '../steps.ts';
import { row } from './row.ts';

const KB = 1024;
const MAX_RESULT_KB = 20;

export const notTruncated = row({
  code: 'not-truncated',
  // Letters with accents count as one, since JSON may spell each in six characters.
  when: (step) => resultText(step).replace(/\\+u00e9/gi, 'é').length >= MAX_RESULT_KB * KB,
  message: ({ requested }) => `${requested[0]?.name} gave a big result, and too much of it was sent to the model.`,
  expected: `under ${MAX_RESULT_KB} KB`,
  seen: (step) => `${Math.round(Buffer.byteLength(resultText(step)) / KB)} KB`,
  hint: "A result stays in the history, so it is paid for again at every later step, and may push the task out of the model's context. Send the first few thousand characters, even of a command that fails, and of its stderr too; a single line can be as long as the whole text.",
});

/** The big files have random words (markers) near their start, and a result `carries` a file if it has all of them. */
export const startLost = row({
  code: 'file-start-lost',
  when: (step) =>
    step.requested.find((call) => markersFor(step, call).length > 0 && !step.carries(call, resultText(step))),
  message: (_, { name }) => `${name} gave a big result, and too little of its start reached the model.`,
  expected: 'its first few thousand characters',
  hint: 'A big result is still worth a look, and its start says what it is. Keep as much as the handout says and drop the rest, in place of refusing it or keeping its end. Count characters, and not lines or bytes: a line may be very short, and a letter may have several bytes.',
});
