import { LIVE_CASES, type LiveCaseName } from '../../checks/cases.ts';
import type { Check } from '../../checks/check.ts';
import { MachineError } from '../base/errors.ts';
import type { Model } from '../endpoint/conversation.ts';
import type { LiveModel } from '../endpoint/live/forwarding.ts';
import type { Runner } from '../run/runner.ts';
import type { Evidence } from './evidence.ts';
import { runCase } from './trips.ts';

export interface LiveOptions {
  /** Each finds its real model when first needed, or throws a `MachineError`. One that is absent is not used. */
  ollama?(): Promise<LiveModel>;
  anthropic?(): Promise<LiveModel>;
  /** Run Ollama's live checks even where their scripted twins have not passed. */
  always?: boolean;
  /** The id of the only check that is wanted. */
  only?: string;
  /** Told what is being waited for, and with nothing when the wait is over. */
  onProgress?(waitingFor?: string): void;
}

const FLAGS = { ollama: '--live on', anthropic: '--live-anthropic' };

/** Adds the runs that the live checks need to `evidence`, or the reason why each was not made. */
export async function gatherLive(
  evidence: Evidence,
  runner: Runner,
  checks: Check[],
  options: LiveOptions,
): Promise<void> {
  async function reasonNotRun(
    { id, about }: Check,
    { cases, twins }: NonNullable<Check['live']>,
  ): Promise<string | undefined> {
    const part = about === 'anthropic' ? 'anthropic' : 'ollama';
    const connect = options[part];
    if (!connect) return `Not run: use ${FLAGS[part]}.`;
    if (options.only && options.only !== id) return 'Not run.';
    const unmet = twins.find((twin) => twin.judge(evidence).status !== 'passed');
    if (unmet && !(options.always && part === 'ollama')) return `Not run until ${unmet.id} passes.`;

    const live = await connect().catch((error: unknown) =>
      error instanceof MachineError ? error : Promise.reject(error),
    );
    if (live instanceof MachineError) return live.message;
    for (const name of cases.filter((each) => !evidence.trips[each])) {
      options.onProgress?.(`${id}: waiting for ${live.name}`);
      evidence.trips[name] = await runCase(runner, LIVE_CASES[name], { model: modelFor(name, live) }).finally(
        options.onProgress,
      );
      evidence.liveModels[name] = `${live.name} (${live.server})`;
    }
    return undefined;
  }

  for (const check of checks) {
    const reason = check.live && (await reasonNotRun(check, check.live));
    if (reason) evidence.notRun[check.id] = reason;
  }
}

/** Noise makes a small model ramble for minutes, and only the input count of that call is wanted. */
const modelFor =
  (name: LiveCaseName, { answer }: LiveModel): Model =>
  (prompt) =>
    answer(LIVE_CASES[name].noise && prompt.earlier.length > 0 ? { ...prompt, maxTokens: 16 } : prompt);
