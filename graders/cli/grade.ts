import { join } from 'node:path';
import { gradeSubmission } from '../grade.ts';
import { gradingFiles } from '../render/files.ts';
import { renderTerminal } from '../render/terminal.ts';
import { hasPassed, type Result } from '../result/result.ts';
import { readFolder } from '../submission/folder.ts';
import { writeFiles } from '../write.ts';
import { print, showWait } from './console.ts';
import { checkSandbox, liveFrom, type RunFlags, settingsFrom } from './options.ts';

export interface GradeFlags extends RunFlags {
  out: string;
}

export async function gradeCommand(folder: string, flags: GradeFlags): Promise<number> {
  const settings = settingsFrom(flags);
  const submission = await readFolder(folder);
  await checkSandbox(flags);
  const live = { ...(await liveFrom(flags, settings)), onProgress: showWait };
  const grading = await gradeSubmission(submission, { settings, live, python: flags.python });
  print(renderTerminal(grading.result));
  writeFiles(flags.out, gradingFiles(grading));
  print(`\nFull report: ${join(flags.out, 'report.md')}`);
  return exitStatus(grading.result, flags);
}

function exitStatus(result: Result, { live }: RunFlags): number {
  if (result.score === null) return 2;
  const liveFailed = result.checks.some(({ tier, status }) => tier === 'live' && status === 'failed');
  return hasPassed(result) && !(live === 'on' && liveFailed) ? 0 : 1;
}
