import chalk from 'chalk';
import { InputError, MachineError } from '../base/errors.ts';
import { asObject, toText } from '../base/json.ts';
import { show } from '../base/show.ts';
import { lastUserText } from '../endpoint/conversation.ts';
import { connectAnthropic } from '../endpoint/live/anthropic.ts';
import { modelForQuestion } from '../explore/question-model.ts';
import { runCase } from '../explore/workbench.ts';
import { withGradedLanguage } from '../grading/grade.ts';
import { isSafeForLiveModel, NEEDS_SANDBOX } from '../grading/live.ts';
import type { Provider, Seen } from '../lab/case.ts';
import { tellAnswer, tellCall, tellRequest, tellResult } from '../lab/narration.ts';
import { terminalText } from '../render/escape.ts';
import { section } from '../render/terminal.ts';
import { returnedValue } from '../run/outcome.ts';
import { holdsQuestion, type Observer, openingOf } from '../run/recorder.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { readFolder } from '../submission/folder.ts';
import { withProperNames } from '../submission/lab-files.ts';
import { print, showWait } from './console.ts';
import { isolationForOwnCode } from './isolation.ts';
import { courseFrom, modelIfAny, type RunFlags } from './options.ts';
import { stopLines } from './stopped.ts';

interface AskFlags extends RunFlags {
  dir: string;
  provider: Provider;
}

export async function askCommand(question: string, flags: AskFlags): Promise<number> {
  const course = await courseFrom(flags);
  const { lab, settings } = course;
  const usual = lab.ask?.cases[flags.provider];
  if (!lab.ask || !usual)
    throw new InputError(`The lab ${lab.id} has nothing to ask${lab.ask ? ` through ${flags.provider}` : ''}.`);
  const submission = await readFolder(flags.dir, course.files);
  const asked = await isolationForOwnCode(flags);
  const available = asked ?? (await findSandbox()).isolation;
  const isUnsafe = usual.live?.needsSandbox && !isSafeForLiveModel(available);
  if (isUnsafe && (flags.live === 'on' || flags.liveAnthropic)) throw new MachineError(`Not run: ${NEEDS_SANDBOX}.`);
  const isPaid = flags.provider === 'anthropic' && flags.liveAnthropic;
  const live = isUnsafe
    ? { absent: `No real model is used: ${NEEDS_SANDBOX}.` }
    : await (isPaid ? connectAnthropic(settings.model) : modelIfAny(flags, settings));
  const isLive = !('absent' in live);
  const isolation = isLive && usual.live?.needsSandbox ? available : asked;
  print(
    `Using ${terminalText(isLive ? `${live.name} (${live.server}).` : `the scripted model; token counts are estimates. ${live.absent}`)}\n`,
  );

  const sayGuess = (guess: string): void => print(`${chalk.yellow('  The script guessed:')} ${terminalText(guess)}.`);
  const modelOverrides = {
    model: isLive ? live.answer : modelForQuestion(lab.ask, sayGuess),
    observer: narrator(isLive ? live.name : undefined),
    prefersArgument: true,
  };
  const seen = await withGradedLanguage(submission, { course, isolation }, (session) =>
    runCase(session, { ...usual, question }, modelOverrides),
  ).finally(showWait);
  const stop = stopLines(seen, withProperNames(submission, course.files).submission);
  const ending = stop.length > 0 ? [...stop, 'For a closer diagnosis: npm run grade'] : answerLines(seen, question);
  print(['', ...section('Your program printed', seen.output), ...ending].join('\n').trimEnd());
  return stop.length > 0 ? 1 : 0;
}

function answerLines(seen: Seen, question: string): string[] {
  const value = returnedValue(seen.outcome);
  if (seen.question !== null) return section('Your answer', toText(asObject(value).answer ?? value ?? '') || '(empty)');
  const request = openingOf(seen)?.request;
  if (holdsQuestion(request, question)) return [];
  const own = lastUserText(request);
  return [
    terminalText(
      `${seen.file} asked its own question${own ? `, ${show(own)},` : ''} and not yours. A script gets yours as its first argument, or from the keyboard.`,
    ),
  ];
}

/** Prints each of the four steps as it happens. */
function narrator(modelName: string | undefined): Observer {
  const say = (step: string, text: string): void => print(`${chalk.bold(step.padEnd(18))}${terminalText(text)}`);
  let isFirst = true;
  return {
    sent(request) {
      say(isFirst ? '1 You advertise' : '3 You send back', tellRequest({ request }, isFirst));
      isFirst = false;
      if (modelName) showWait(`Waiting for ${modelName}`);
    },
    answered(exchange) {
      showWait();
      const { answer } = exchange;
      if (answer.kind !== 'reply') return say('  The server says', tellAnswer(exchange));
      const tokens = `[${answer.inputTokens} tokens in, ${answer.outputTokens} out]`;
      return say(
        answer.calls.length > 0 ? '2 Model requests' : '4 Model answers',
        `${tellAnswer(exchange, 1000)} ${tokens}`,
      );
    },
    // A dispatcher is spied on too, and says nothing that the tool inside it has not.
    ran(run) {
      if (run.name !== run.symbol) say('3 You run', `${tellCall(run)} → ${tellResult(run)}`);
    },
  };
}
