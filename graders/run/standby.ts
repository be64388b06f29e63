// In watch mode, the next grading's process is started while the learner types, and loads their libraries meanwhile.
// It has run nothing of the learner's when it is handed over, and is used for one grading only.
import { hashOf } from '../base/hash.ts';
import type { Submission } from '../submission/submission.ts';
import type { Language, OwnProgram } from './language.ts';
import { ownRunner, type RunConfig } from './machine-check.ts';
import type { SandboxSession } from './sandbox-session.ts';

const keyOf = (warmUp: OwnProgram): string => hashOf([JSON.stringify(warmUp)]);

export class Standby {
  readonly #wanted = new Map<Language, { warmUp: OwnProgram; setting: RunConfig }>();
  readonly #ready = new Map<Language, { key: string; sandboxSession: Promise<SandboxSession | undefined> }>();

  /** A process that was made ready for a submission with the same libraries as this one, if there is one. */
  async take(language: Language, submission: Submission, setting: RunConfig): Promise<SandboxSession | undefined> {
    const warmUp = language.warmUp(submission);
    this.#wanted.set(language, { warmUp, setting });
    const ready = this.#ready.get(language);
    this.#ready.delete(language);
    if (ready?.key === keyOf(warmUp)) return ready.sandboxSession;
    void ready?.sandboxSession.then((sandboxSession) => sandboxSession?.close());
    return undefined;
  }

  /** Starts a process for each language that has been asked for since the last call. */
  prepare(): void {
    for (const [language, { warmUp, setting }] of this.#wanted) {
      // Whatever goes wrong here, the grading starts a process of its own, and reports it if it goes wrong again.
      const sandboxSession = warmedLodging(language, warmUp, setting).catch(() => undefined);
      this.#ready.set(language, { key: keyOf(warmUp), sandboxSession });
    }
    this.#wanted.clear();
  }
}

async function warmedLodging(
  language: Language,
  warmUp: OwnProgram,
  setting: RunConfig,
): Promise<SandboxSession | undefined> {
  const { runner, call } = await ownRunner(language, warmUp, setting);
  const outcome = await call().catch(() => undefined);
  if (outcome?.kind === 'returned') return runner.handOver();
  await runner.close();
  return undefined;
}
