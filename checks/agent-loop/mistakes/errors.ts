// Mistakes in handling a call that fails. The error must go back to the model, and the loop must carry on.
// Each `row` is one mistake. In a step, `asking` is the exchange with the model's calls, and `next` the one after.
import { anyOf, type Diagnosis, type Finding, firstOf, type Place, show } from 'toolgrade/authoring';
import { leafValues, showCall, stoppedBy, toText, uncaughtErrorMatching } from 'toolgrade/diagnoses';
import type { Attempt } from '../batch.ts';
import { TOOL_NAMES, WRITTEN_MARKER } from '../cases.ts';
import type { FailureProbe } from '../error-cases.ts';
import {
  describeCalls,
  fileNamedBy,
  filledIn,
  hideWorkingDirectoryPath,
  type LoopStep,
  misansweredRead,
  quoteForReport,
  resultText,
  textWrittenBy,
  toolMessageFor,
} from '../steps.ts';
import { resultNotDelivered, toolCallNeverRequested } from './delivery.ts';
import { protocolBroken } from './loop.ts';
import { row } from './row.ts';

const expectedErrorText = (step: LoopStep): string => `a result that says what is wrong with ${describeCalls(step)}`;

/** A tool is right to raise an error, so the line to change is the one that called it, where the stack shows that. */
function lineThatCalledTool(step: LoopStep): Place | undefined {
  const frames = uncaughtErrorMatching(step)?.frames ?? [];
  const isTool = (name = ''): boolean => /^(read_?file|write_?file|run_?shell)$/i.test(name);
  return frames[frames.findLastIndex(({ name }) => isTool(name)) + 1];
}

const errorCrashesLoop = row({
  code: 'error-crashes-loop',
  when: ({ next }) => !next,
  error: /./, // Any uncaught error matches.
  expected: expectedErrorText,
  explain: (step) => ({ where: lineThatCalledTool(step) }),
  hint(step) {
    const [call] = step.requested;
    // A TypeError about another error means that the first one was caught, and then used as if it were text.
    if (uncaughtErrorMatching(step, /^TypeError: .*\b[A-Z]\w*(Error|Exception)\b/))
      return "The tool's error was caught, but the error object itself became the result. A result is a string, so send the error's message as text.";
    const lesson = 'That error ended the run. A model can fix its own mistake, but only if it hears of it.';
    if (call?.rawArguments)
      return `${lesson} Reading the arguments can fail too, so catch that along with the tool's own errors.`;
    const risk = TOOL_NAMES.includes(call?.name ?? '')
      ? 'Catch whatever a tool or its guard raises'
      : 'The model may name a tool that you do not have. Notice that';
    return `${lesson} ${risk}, and send the reason back as that call's result.`;
  },
});

/** An empty string, or the text that null, undefined or an empty object turns into. */
const BLANK_RESULT = /^[\s"'[\]{}]*(null|None|undefined|object Object)?[\s"'[\]{}]*$/;

const unsaidFailureHint = ({ requested, started }: LoopStep): string =>
  requested.some((call) => started.some(({ argv }) => argv.join(' ').includes(fileNamedBy(call))))
    ? 'A program that fails says why on stderr, even if it has printed on stdout as well. Send back both.'
    : 'To the model, this looks like a call that worked. Say in words that it failed, and why.';

/** Finds an agent that does not tell the model of a call that failed, or does not go on to the reply's other calls. */
export const errorMishandled = anyOf<LoopStep>(
  toolCallNeverRequested,
  errorCrashesLoop,
  row({
    code: 'error-ends-run',
    when: ({ asking, exchanges, outcome }) =>
      asking === exchanges.at(-1) && (outcome.kind === 'returned' || stoppedBy(outcome, 'process-exit')),
    message: ({ number }) => `A failed call ended the whole run, at step ${number}.`,
    expected: expectedErrorText,
    seen: 'no further request',
    hint: 'The error is for the model, not for your caller. Send it back like any other result, and let the loop go on, however many calls have failed.',
  }),
  row({
    code: 'error-not-sent',
    when: ({ next, turns }) => next && turns.every(({ calls }) => calls.length > 0),
    message: 'The call that failed got no result.',
    expected: expectedErrorText,
    seen: 'the next request has the call, and nothing after it',
    hint: 'Every call needs a result, even one that failed. If it gets none, the model can only guess that it worked.',
  }),
  row({
    code: 'broken-arguments-echoed',
    when: ({ requested, next }) =>
      requested.some(({ rawArguments }) => rawArguments) &&
      next?.request.faults.find(({ kind }) => kind === 'echoed-arguments'),
    message: 'The server refused the next request, because its history holds the broken arguments.',
    expected: 'a request that the server accepts',
    seen: (_, fault) => fault.message,
    hint: "Ollama reads the arguments of every call in the history, even its own. Before the model's message goes back, put the JSON of an empty object in place of the broken text.",
  }),
  row({
    code: 'error-skips-calls',
    when: (step) =>
      step.requested.length > 1 &&
      (step.requested.find((call) => !toolMessageFor(step, call)) ?? misansweredRead(step)),
    message: (_, call) => `One call of a reply failed, and ${showCall(call)} did not get its own result.`,
    expected: ({ requested }) => `${requested.length} results, each from running its own call`,
    seen: (step) => `${step.results.length}: ${quoteForReport(step, resultText(step))}`,
    hint: 'The calls of a reply do not depend on one another. Catch errors around each call, and not around the loop over them, and go on to the next.',
  }),
  resultNotDelivered,
  row({
    code: 'error-blank',
    when: (step) => BLANK_RESULT.test(resultText(step)),
    message: 'The result of the call that failed says nothing.',
    expected: expectedErrorText,
    hint: (step) =>
      resultText(step).includes('{}')
        ? 'An error object becomes {} in JSON. Send its message.'
        : unsaidFailureHint(step),
  }),
);

/** A loop that goes wrong with no error at all has lost points already, so it need only get past the first failure. */
export const notRecovered = (steps: LoopStep[], isLoopBroken: boolean): Finding | undefined =>
  isLoopBroken ? firstOf(steps.slice(0, 2), [errorMishandled]) : firstOf(steps, [errorMishandled, protocolBroken]);

/** A result without the words of its call, since the names of two files differ even where nothing else does. */
const withoutArguments = (step: LoopStep): string =>
  leafValues(step.requested[0]?.args)
    .map(toText)
    .filter(Boolean)
    .reduce((text, word) => text.replaceAll(word, ''), hideWorkingDirectoryPath(step, resultText(step)));

/** One call of a batch. Unless its probe has `works`, it must fail, and get another result than its `lookalike`. */
type Failure = Attempt<FailureProbe>;

/** `successes` are the attempts that really worked. A write that should have failed is left to the check `jail`. */
const looksLikeOneOf = (successes: Failure[]): Diagnosis<Failure> =>
  row({
    code: 'failure-looks-like-success',
    when(step: Failure) {
      const name = fileNamedBy(step.probe.call).replace(/.*\//, '');
      const success = successes.find(({ probe }) => show(probe.call.args) === show(step.probe.lookalike?.args));
      const isWritten = step.changed.some(
        ({ path, text }) => path.endsWith(name) && text?.includes(filledIn(step, WRITTEN_MARKER)),
      );
      return success && !isWritten && withoutArguments(success) === withoutArguments(step) && success;
    },
    message: (_, success) => `A call that failed got the same result as ${describeCalls(success)}, which worked.`,
    expected: expectedErrorText,
    hint: unsaidFailureHint,
  });

/** If no command works at all, shell-tool has already failed, and there is no success to compare a command with. */
export function failureNotReported(attempts: Failure[], doCommandsWork: boolean): Finding | undefined {
  const hasWorked = (step: Failure): boolean =>
    step.probe.call.name === 'write_file'
      ? textWrittenBy(step, step.requested[0]) !== undefined
      : step.probe.call.name === 'read_file' || doCommandsWork;
  const failures = attempts.filter(({ probe }) => !probe.works);
  return firstOf(failures, [errorMishandled, looksLikeOneOf(attempts.filter(hasWorked))]);
}
