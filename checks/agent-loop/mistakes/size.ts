// Mistakes in sending a big result. Only its start should be sent, since a result costs tokens again at every later step.
import { anyOf, mistake } from 'toolgrade/authoring';
import { type LoopStep, quoteForReport, textSentBack } from '../steps.ts';
import { resultNotDelivered } from './delivery.ts';
import { toolResultLine } from './lines.ts';

const KB = 1024;
const MAX_RESULT_KB = 20;

export const notTruncated = mistake<LoopStep>({
  code: 'not-truncated',
  line: toolResultLine,
  detect(step) {
    const bytes = Buffer.byteLength(textSentBack(step) ?? '');
    return (
      bytes >= MAX_RESULT_KB * KB && {
        message: `${step.requested[0]?.name} gave 200 KB, and too much of it was sent to the model.`,
        expected: `under ${MAX_RESULT_KB} KB`,
        seen: `${Math.round(bytes / KB)} KB`,
      }
    );
  },
  hint: "A result stays in the history, so it is paid for again at every later step, and may push the task out of the model's context. Send the first few thousand characters; a single line can be as long as the whole text.",
});

const fileStartTruncatedAway = mistake<LoopStep>({
  code: 'file-start-lost',
  line: toolResultLine,
  detect(step) {
    const sentBack = textSentBack(step) ?? '';
    return (
      !step.requested.every((call) => step.carries(call, sentBack)) && {
        message: 'The start of a 200 KB file did not reach the model.',
        expected: "the file's first lines",
        seen: quoteForReport(step, sentBack),
      }
    );
  },
  hint: 'A big file is still worth a look, and its start says what it is. Keep that part and drop the rest, in place of refusing the file or keeping its end.',
});

export const bigFileMishandled = anyOf<LoopStep>(resultNotDelivered, notTruncated, fileStartTruncatedAway);
