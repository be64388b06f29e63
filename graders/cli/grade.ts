import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { writeFiles } from '../base/write.ts';
import { type Settings, unknownName } from '../course/settings.ts';
import type { LiveOptions } from '../evidence/live.ts';
import { gradeSubmission } from '../grading/grade.ts';
import type { PlatformName } from '../platforms/platform.ts';
import { gradingFiles } from '../render/files.ts';
import { renderOne, renderTerminal } from '../render/terminal.ts';
import { activeChecks } from '../result/judge.ts';
import { hasPassed, type Result } from '../result/result.ts';
import { readFolder, studentFolder } from '../submission/folder.ts';
import { print, showWait } from './console.ts';
import { checkSandbox, liveFrom, type RunFlags, settingsFrom } from './options.ts';

export interface GradeFlags extends RunFlags {
  out: string;
  only?: string;
  watch?: boolean;
  platform?: PlatformName;
}

export async function gradeCommand(folder: string, flags: GradeFlags): Promise<number> {
  if (flags.platform) return (await import('./hosted.ts')).hostedCommand(folder, flags.platform, flags);
  const settings = settingsFrom(flags);
  const ids = activeChecks(settings).map(({ id }) => id);
  if (flags.only !== undefined && !ids.includes(flags.only)) {
    throw new InputError(`--only: ${unknownName('check id', flags.only, ids)}`);
  }
  const student = studentFolder(folder);
  await checkSandbox(flags);
  if (flags.watch) {
    if (flags.live === 'on' || flags.liveAnthropic) throw new InputError('--watch uses the scripted model only.');
    const { watchFolder } = await import('./watch.ts');
    return watchFolder(student, flags.out, () => gradeOnce(folder, flags, settings, {}));
  }
  const live = { ...(await liveFrom(flags, settings)), only: flags.only, onProgress: showWait };
  return exitStatus(await gradeOnce(folder, flags, settings, live), flags);
}

async function gradeOnce(folder: string, flags: GradeFlags, settings: Settings, live: LiveOptions): Promise<Result> {
  const grading = await gradeSubmission(await readFolder(folder), { settings, live, python: flags.python });
  print(flags.only ? renderOne(grading, flags.only) : renderTerminal(grading.result));
  writeFiles(flags.out, gradingFiles(grading));
  print(`\nFull report: ${join(flags.out, 'report.md')}`);
  return grading.result;
}

function exitStatus(result: Result, { live }: RunFlags): number {
  if (result.score === null) return 2;
  const liveFailed = result.checks.some(({ tier, status }) => tier === 'live' && status === 'failed');
  return hasPassed(result) && !(live === 'on' && liveFailed) ? 0 : 1;
}
