// In watch mode, the process for the next grading starts while the learner is still typing, and preloads the libraries
// that they use. It runs none of the learner's code until a grading takes it, and it is used for only one grading.
// On Node 22 this halves the time from a save to its verdict (0.70 s to 0.34).
import { hashOf } from '../base/hash.ts';
import type { Submission } from '../submission/submission.ts';
import type { InternalProgram, Language } from './language.ts';
import { type RunConfig, runnerForInternalProgram } from './machine-check.ts';
import type { SandboxSession } from './sandbox-session.ts';

const warmUpKey = (warmUp: InternalProgram): string => hashOf([JSON.stringify(warmUp)]);

export class StandbyRunnerPool {
  readonly #requested = new Map<Language, { warmUp: InternalProgram; runConfig: RunConfig }>();
  readonly #ready = new Map<Language, { key: string; sandboxSession: Promise<SandboxSession | undefined> }>();

  /** Returns the waiting process, if one was warmed up with the same libraries that this submission uses. */
  async take(language: Language, submission: Submission, runConfig: RunConfig): Promise<SandboxSession | undefined> {
    const warmUp = language.warmUp(submission);
    this.#requested.set(language, { warmUp, runConfig });
    const ready = this.#ready.get(language);
    this.#ready.delete(language);
    if (ready?.key === warmUpKey(warmUp)) return ready.sandboxSession;
    void ready?.sandboxSession.then((sandboxSession) => sandboxSession?.close());
    return undefined;
  }

  /** Starts a process for each language that `take` was called with since the last call. */
  prepare(): void {
    for (const [language, { warmUp, runConfig }] of this.#requested) {
      // Errors are ignored here. The grading then starts its own process, and reports the error if it happens again.
      const sandboxSession = startWarmSession(language, warmUp, runConfig).catch(() => undefined);
      this.#ready.set(language, { key: warmUpKey(warmUp), sandboxSession });
    }
    this.#requested.clear();
  }
}

async function startWarmSession(
  language: Language,
  warmUp: InternalProgram,
  runConfig: RunConfig,
): Promise<SandboxSession | undefined> {
  const { runner, call } = await runnerForInternalProgram(language, warmUp, runConfig);
  const outcome = await call().catch(() => undefined);
  if (outcome?.kind === 'returned') return runner.handOver();
  await runner.close();
  return undefined;
}
