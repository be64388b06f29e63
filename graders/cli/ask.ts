import chalk from 'chalk';
import { stopFinding } from '../../checks/diagnoses/stops.ts';
import { hintsFor } from '../../checks/mistakes/index.ts';
import { toText } from '../base/json.ts';
import { connectAnthropic } from '../endpoint/live/anthropic.ts';
import { runCase } from '../evidence/trips.ts';
import { improvisingModel } from '../explore/improvise.ts';
import { withRunner } from '../grading/grade.ts';
import { terminalText } from '../render/escape.ts';
import { tellAnswer, tellCall, tellRequest, tellResult } from '../render/story.ts';
import { section } from '../render/terminal.ts';
import { languageOf } from '../run/languages.ts';
import type { Follower } from '../run/recorder.ts';
import { readFolder } from '../submission/folder.ts';
import { print, showWait } from './console.ts';
import { checkSandbox, modelIfAny, type RunFlags, settingsFrom } from './options.ts';

interface AskFlags extends RunFlags {
  dir: string;
  provider: 'ollama' | 'anthropic';
}

export async function askCommand(question: string, flags: AskFlags): Promise<number> {
  const settings = settingsFrom(flags);
  const submission = await readFolder(flags.dir);
  await checkSandbox(flags);
  const isPaid = flags.provider === 'anthropic' && flags.liveAnthropic;
  const live = isPaid ? await connectAnthropic(settings.model) : await modelIfAny(flags, settings);
  const isLive = !('absent' in live);
  const source = isLive
    ? `${live.name} (${live.server}).`
    : `the scripted model; token counts are estimates. ${live.absent}`;
  print(`Using ${terminalText(source)}\n`);

  const tried = { part: flags.provider, question, tools: [] };
  const task = { model: isLive ? live.answer : improvisingModel, follower: narrator(isLive ? live.name : undefined) };
  const [trip] = await withRunner(submission, { settings, python: flags.python }, (runner) =>
    runCase(runner, tried, task),
  );
  showWait();
  if (!trip) return 1;
  const { outcome, output, answer } = trip;
  const ending = (): string[] => {
    if (outcome.kind === 'stopped') {
      const { message, mistake } = stopFinding(outcome, 'an answer');
      return section(
        'It stopped',
        `${message}\nHint: ${hintsFor(languageOf(submission).words)[mistake]}\nFor a closer diagnosis: npm run grade`,
      );
    }
    return trip.question === null
      ? ['A script asks its own question, so yours was not used.']
      : section('Your answer', toText(answer ?? '') || '(empty)');
  };
  print(['', ...section('Your program printed', output), ...ending()].join('\n').trimEnd());
  return outcome.kind === 'stopped' ? 1 : 0;
}

/** Prints each of the four steps as it happens. */
function narrator(modelName: string | undefined): Follower {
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
    ran: (run) => say('3 You run', `${tellCall(run)} → ${tellResult(run)}`),
  };
}
