// The flags that several commands share, and their conversion into the grader's options.

import { type Command, Option } from 'commander';
import { MachineError } from '../base/errors.ts';
import { lazy } from '../base/lazy.ts';
import type { LiveOptions } from '../grade/live.ts';
import type { Course } from '../lab/course/course.ts';
import { type CourseChoice, findSettingsFile, loadCourse } from '../lab/course/load.ts';
import { CONFIG_FILE, DEFAULT_SETTINGS, type Settings } from '../lab/course/settings.ts';
import { connectAnthropic } from '../model/live/anthropic.ts';
import type { LiveModel } from '../model/live/forwarding.ts';
import { connectOllama } from '../model/live/ollama.ts';
import type { SandboxFlags } from './isolation.ts';

export type CourseFlags = CourseChoice & SandboxFlags;

export interface RunFlags extends CourseFlags {
  live: 'auto' | 'on' | 'off';
  liveAnthropic?: boolean;
}

export const LAB_FLAG = ['--lab <name or module>', "a built-in lab, or the path of a course's own"] as const;

export const withLabFlags = (command: Command): Command =>
  command
    .option('--config <file>', `course settings (default: ./${CONFIG_FILE}, if there is one)`)
    .option(...LAB_FLAG)
    .option('--python <path>', 'the interpreter for Python submissions (default: python3)');

export const withCourseFlags = (command: Command): Command =>
  withLabFlags(command)
    .addOption(new Option('--require-sandbox', 'refuse to run without a sandbox').conflicts('sandbox'))
    .option('--no-sandbox', 'run the code with your own permissions, which is safe only if you trust all of it');

export const withRunFlags = (command: Command, live: RunFlags['live']): Command =>
  withCourseFlags(command)
    .addOption(
      new Option('--live <mode>', 'use a real Ollama, at OLLAMA_HOST').choices(['auto', 'on', 'off']).default(live),
    )
    .option('--model <name>', `the live model (default: ${DEFAULT_SETTINGS.model})`)
    .option('--live-anthropic', "use Anthropic's API too, which costs money");

/**
 * Loads the course that the flags choose. With `onlyIfNamed`, a settings file is read only if `--config` names it,
 * because the current folder is a learner's and cannot be trusted.
 */
export async function courseFromFlags(choice: CourseChoice, onlyIfNamed = false): Promise<Course> {
  const { BUILT_INS } = await import('../labs.ts');
  return loadCourse(BUILT_INS, choice, onlyIfNamed ? choice.config : findSettingsFile(choice));
}

/** `--live on` and `--live-anthropic` connect now, to fail early. `--live auto` waits until a check needs it. */
export async function liveOptionsFromFlags(
  { live, liveAnthropic }: RunFlags,
  { model }: Settings,
): Promise<LiveOptions> {
  const ollama = live === 'off' ? undefined : lazy(() => connectOllama(model));
  const anthropic = liveAnthropic ? lazy(() => connectAnthropic(model)) : undefined;
  if (live === 'on') await ollama?.();
  await anthropic?.();
  return { ollama, anthropic, always: live === 'on' };
}

/**
 * Connects to Ollama. If it is unavailable, this throws under `--live on`, and otherwise returns the reason as
 * `absent`.
 */
export async function findLiveModel(flags: RunFlags, { model }: Settings): Promise<LiveModel | { absent: string }> {
  if (flags.live === 'off') return { absent: '--live is off.' };
  return connectOllama(model).catch((error: unknown) =>
    flags.live === 'auto' && error instanceof MachineError ? { absent: error.message } : Promise.reject(error),
  );
}
