import { isWritten, schemaOf } from '../../checks/diagnoses/schema.ts';
import { weatherSchema } from '../../checks/step-1-tool.ts';
import { MachineError } from '../base/errors.ts';
import type { LiveModel } from '../endpoint/live/forwarding.ts';
import { measureChatty } from '../explore/chatty.ts';
import { compareDescriptions } from '../explore/descriptions.ts';
import type { GradeOptions } from '../grading/grade.ts';
import { gradeSubmission, withRunner } from '../grading/grade.ts';
import { terminalText } from '../render/escape.ts';
import { renderChatty, renderDescriptions } from '../render/experiments.ts';
import { readFolder } from '../submission/folder.ts';
import type { Submission } from '../submission/submission.ts';
import { print, showWait, warn } from './console.ts';
import { checkSandbox, modelIfAny, type RunFlags, settingsFrom } from './options.ts';

export async function experimentCommand(
  name: 'descriptions' | 'chatty',
  flags: RunFlags & { dir: string },
): Promise<number> {
  const options = { settings: settingsFrom(flags), python: flags.python };
  const submission = await readFolder(flags.dir);
  await checkSandbox(flags);
  const found = await modelIfAny(flags, options.settings);
  const live = 'absent' in found ? undefined : found;
  if ('absent' in found && name === 'descriptions') {
    throw new MachineError(`This experiment needs a real model: a script makes no choices. ${found.absent}`);
  }
  const source =
    'absent' in found ? `estimates (cl100k), with no real model. ${found.absent}` : `${found.name} (${found.server})`;
  print(`Measured with ${terminalText(source)}\n`);
  const measuring =
    live && name === 'descriptions' ? descriptions(submission, options, live) : chatty(submission, options, live);
  const outcome = await measuring.finally(showWait);
  if ('table' in outcome) print(outcome.table);
  else warn(`This experiment needs ${outcome.needs} to pass first. Run: npm run grade -- --only ${outcome.needs}`);
  return 'table' in outcome ? 0 : 1;
}

type Outcome = { table: string } | { needs: string };

async function descriptions(submission: Submission, options: GradeOptions, live: LiveModel): Promise<Outcome> {
  const { result, evidence } = await gradeSubmission(submission, options);
  if (!evidence) throw new MachineError(result.checks[0]?.message);
  if (weatherSchema.judge(evidence).status !== 'passed') return { needs: weatherSchema.id };
  const others = isWritten(evidence, 'timeSchema') ? [schemaOf(evidence, 'timeSchema') ?? null] : [];
  const comparisons = await compareDescriptions(live, schemaOf(evidence, 'weatherSchema') ?? null, others, showWait);
  return { table: renderDescriptions(comparisons) };
}

async function chatty(submission: Submission, options: GradeOptions, live: LiveModel | undefined): Promise<Outcome> {
  const costs = await withRunner(submission, options, (runner) => measureChatty(runner, live, showWait));
  return costs ? { table: renderChatty(costs) } : { needs: 'tool-result' };
}
