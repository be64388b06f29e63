import chalk from 'chalk';
import { InputError, MachineError } from '../base/errors.ts';
import { asObject, toText } from '../base/json.ts';
import { show } from '../base/show.ts';
import { modelForQuestion } from '../grade/explore/question-model.ts';
import { runCase } from '../grade/explore/workbench.ts';
import { withGradingSession } from '../grade/grade.ts';
import { isSafeForLiveModel, NEEDS_SANDBOX_MESSAGE } from '../grade/live.ts';
import type { Provider, Seen } from '../lab/case.ts';
import { describeAnswer, describeCall, describeRequest, describeResult } from '../lab/narration.ts';
import { lastUserText } from '../model/conversation.ts';
import { connectAnthropic } from '../model/live/anthropic.ts';
import { terminalText } from '../report/escape.ts';
import { terminalSection } from '../report/terminal.ts';
import { containsQuestion, firstExchangeOf } from '../run/conversations.ts';
import { returnedValue } from '../run/outcome.ts';
import type { RunObserver } from '../run/recorder.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { readFolder } from '../submission/folder.ts';
import { withExpectedNames } from '../submission/lab-files.ts';
import { print, showWaiting } from './console.ts';
import { isolationForOwnCode } from './isolation.ts';
import { courseFromFlags, findLiveModel, type RunFlags } from './options.ts';
import { stopReasonLines } from './stop-reason.ts';

interface AskFlags extends RunFlags {
  dir: string;
  provider: Provider;
}

/** `toolgrade ask`: runs the learner's program once on their own question, and prints each step. */
export async function askCommand(question: string, flags: AskFlags): Promise<number> {
  const course = await courseFromFlags(flags);
  const { lab, settings } = course;
  const defaultCase = lab.ask?.cases[flags.provider];
  if (!lab.ask || !defaultCase)
    throw new InputError(
      `The lab ${lab.id} does not support the ask command${lab.ask ? ` with ${flags.provider}` : ''}.`,
    );
  const submission = await readFolder(flags.dir, course.files);
  const requestedIsolation = await isolationForOwnCode(flags);
  const bestIsolation = requestedIsolation ?? (await findSandbox()).isolation;
  const isUnsafe = defaultCase.live?.needsSandbox && !isSafeForLiveModel(bestIsolation);
  if (isUnsafe && (flags.live === 'on' || flags.liveAnthropic))
    throw new MachineError(`Not run: ${NEEDS_SANDBOX_MESSAGE}.`);
  const usesAnthropic = flags.provider === 'anthropic' && flags.liveAnthropic;
  const live = isUnsafe
    ? { absent: `No real model is used: ${NEEDS_SANDBOX_MESSAGE}.` }
    : await (usesAnthropic ? connectAnthropic(settings.model) : findLiveModel(flags, settings));
  const isLive = !('absent' in live);
  const isolation = isLive && defaultCase.live?.needsSandbox ? bestIsolation : requestedIsolation;
  print(
    `Using ${terminalText(isLive ? `${live.name} (${live.server}).` : `the scripted model; token counts are estimates. ${live.absent}`)}\n`,
  );

  const printGuess = (guess: string): void =>
    print(`${chalk.yellow('  The scripted model guessed:')} ${terminalText(guess)}.`);
  const modelOverrides = {
    model: isLive ? live.answer : modelForQuestion(lab.ask, printGuess),
    observer: stepPrinter(isLive ? live.name : undefined),
    prefersArgument: true,
  };
  const seen = await withGradingSession(submission, { course, isolation }, (session) =>
    runCase(session, { ...defaultCase, question }, modelOverrides),
  ).finally(showWaiting);
  const errorLines = stopReasonLines(seen, withExpectedNames(submission, course.files).submission);
  const ending =
    errorLines.length > 0 ? [...errorLines, 'For more detail, run: npm run grade'] : answerLines(seen, question);
  print(['', ...terminalSection('Your program printed', seen.output), ...ending].join('\n').trimEnd());
  return errorLines.length > 0 ? 1 : 0;
}

/**
 * Formats the program's answer. A Python script returns no answer, so for a script this only warns if it ignored the
 * user's question.
 */
function answerLines(seen: Seen, question: string): string[] {
  const value = returnedValue(seen.outcome);
  if (seen.question !== null)
    return terminalSection('Your answer', toText(asObject(value).answer ?? value ?? '') || '(empty)');
  const request = firstExchangeOf(seen)?.request;
  if (containsQuestion(request, question)) return [];
  const ownQuestion = lastUserText(request);
  return [
    terminalText(
      `${seen.file} asked its own question${ownQuestion ? `, ${show(ownQuestion)},` : ''} and not yours. A script gets yours as its first argument, or from the keyboard.`,
    ),
  ];
}

/**
 * Prints each step of tool use as it happens: the program offers tools, the model requests one, the program runs it and
 * sends back the result, and the model answers.
 */
function stepPrinter(modelName: string | undefined): RunObserver {
  const printStep = (step: string, text: string): void => print(`${chalk.bold(step.padEnd(18))}${terminalText(text)}`);
  let isFirst = true;
  return {
    sent(request) {
      printStep(isFirst ? '1 You advertise' : '3 You send back', describeRequest({ request }, isFirst));
      isFirst = false;
      if (modelName) showWaiting(`Waiting for ${modelName}`);
    },
    answered(exchange) {
      showWaiting();
      const { answer } = exchange;
      if (answer.kind !== 'reply') return printStep('  The server says', describeAnswer(exchange));
      const tokens = `[${answer.inputTokens} tokens in, ${answer.outputTokens} out]`;
      return printStep(
        answer.calls.length > 0 ? '2 Model requests' : '4 Model answers',
        `${describeAnswer(exchange, 1000)} ${tokens}`,
      );
    },
    // A tool's `name` is its key in the exported table, `symbol`. If the two are equal, the call is to a function that
    // dispatches to the tools, and it is left out because the tool's own call repeats it.
    ran(call) {
      if (call.name !== call.symbol) printStep('3 You run', `${describeCall(call)} → ${describeResult(call)}`);
    },
  };
}
