// A call that cannot work: the model hears of it, and the loop carries on.
import {
  anyOf,
  type ConverseCase,
  type Diagnosis,
  errorLike,
  type Finding,
  firstOf,
  mistake,
  type Seen,
  senderOf,
  stopEvidence,
  stoppedBy,
} from 'toolgrade/authoring';
import { TOOL_NAMES } from '../cases.ts';
import { quoted, type Step, stepOf, toldIn } from '../steps.ts';
import { callIn, neverAsked, readFailed, undelivered } from './delivery.ts';
import { loopStopped, protocolBroken } from './loop.ts';

const anError = (step: Step): string => `a result that says what is wrong with ${callIn(step)}`;

const errorCrashesLoop = mistake<Step>({
  code: 'error-crashes-loop',
  detect(step) {
    const stop = !step.next && errorLike(step);
    return stop && stopEvidence(stop, anError(step));
  },
  hint({ requested: [call] }) {
    const lesson = 'A model can mend its own mistake, but only if it hears of it.';
    if (call?.rawArguments && Object.keys(Object(call.args)).length === 0)
      return `${lesson} Reading the arguments can fail too, so catch that along with the tool's own errors.`;
    const risk = TOOL_NAMES.includes(call?.name ?? '')
      ? 'Catch whatever a tool or its guard raises'
      : 'The model may name a tool that you do not have. Notice that';
    return `${lesson} ${risk}, and send the reason back as that call's result.`;
  },
});

const errorEndsRun = mistake<Step>({
  code: 'error-ends-run',
  detect: (step) =>
    step.asking === step.exchanges.at(-1) &&
    (step.outcome.kind === 'returned' || stoppedBy(step.outcome, 'process-exit')) && {
      message: 'One failed call ended the whole run.',
      expected: anError(step),
      seen: 'no further request',
    },
  hint: 'The error is for the model, not for your caller. Send it back like any other result, and let the loop go on.',
});

const errorNotSent = mistake<Step>({
  code: 'error-not-sent',
  detect: (step) =>
    step.next &&
    step.turns.every(({ calls }) => calls.length > 0) && {
      message: 'The call that failed got no result.',
      expected: anError(step),
      seen: 'the next request has the call, and nothing after it',
      where: senderOf(step, step.next),
    },
  hint: 'Every call needs a result, even one that failed. If it is passed over, the model can only guess that it worked.',
});

const brokenArgumentsEchoed = mistake<Step>({
  code: 'broken-arguments-echoed',
  detect(step) {
    const fault =
      step.requested[0]?.rawArguments !== undefined &&
      step.next?.request.faults.find(({ kind }) => kind === 'echoed-arguments');
    return (
      fault && {
        message: 'The server refused the next request, because its history holds the broken arguments.',
        expected: 'a request that the server accepts',
        seen: fault.message,
        where: senderOf(step, step.next),
      }
    );
  },
  hint: "Ollama reads the arguments of every call in the history, even its own. Before the model's message goes back, put the JSON of an empty object in place of the broken text.",
});

/** An empty string, or what nothing becomes when it is turned into text. */
const NOTHING = /^[\s"'[\]{}]*(null|None|undefined|object Object)?[\s"'[\]{}]*$/;

const errorBlank = mistake<Step>({
  code: 'error-blank',
  detect(step) {
    const told = toldIn(step) ?? '';
    return (
      NOTHING.test(told) && {
        message: 'The result of the call that failed says nothing.',
        expected: anError(step),
        seen: quoted(step, told),
      }
    );
  },
  hint(step) {
    if (toldIn(step)?.includes('{}')) return 'An error object becomes {} in JSON. Send its message.';
    if (step.requested[0]?.name === 'run_shell')
      return 'A program that fails says why on stderr, and not on stdout. Send back both.';
    return 'To the model, this looks like an empty file or a call that worked. Say in words that it failed, and why.';
  },
});

const errorLost = anyOf<Step>(
  neverAsked,
  errorCrashesLoop,
  errorEndsRun,
  errorNotSent,
  brokenArgumentsEchoed,
  undelivered,
  errorBlank,
);

/** The script's first call fails, and its second works. */
export function notRecovered(seen: Seen<ConverseCase>): Finding | undefined {
  const [failing, working] = [stepOf(seen, 1), stepOf(seen, 2)];
  // Where ordinary results are sent wrongly too, that is the loop's mistake, and has cost its points already.
  const errorMisaddressed: Diagnosis<Step> = (step) => (protocolBroken(working) ? undefined : protocolBroken(step));
  return errorLost(failing) ?? firstOf(working, [loopStopped, readFailed]) ?? errorMisaddressed(failing);
}
