// Runs the live checks, in which a real model answers the learner's program instead of the scripted one.
import { MachineError } from '../base/errors.ts';
import type { Case, ConverseCase } from '../lab/case.ts';
import { type Check, casesOf } from '../lab/check.ts';
import type { Course } from '../lab/course/course.ts';
import type { Model } from '../model/conversation.ts';
import type { LiveModel } from '../model/live/forwarding.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import { type Evidence, namedCases } from './evidence/evidence.ts';
import { checkPasses, runReaderOf } from './result/judge.ts';
import type { GradingSession } from './session.ts';

export interface LiveOptions {
  /** These connect to a real model when it is first needed, or throw a `MachineError`. Omit one to skip its checks. */
  ollama?(): Promise<LiveModel>;
  anthropic?(): Promise<LiveModel>;
  /** Runs the live Ollama checks even if the scripted checks that they depend on have not passed. */
  always?: boolean;
  /** If set, only the live checks with these ids are run. */
  only?: string[];
  /** Called with a description when a wait for the model begins, and with no argument when it ends. */
  onProgress?(waitingFor?: string): void;
}

export const needsLiveModel = (testCase: Case): boolean => 'converse' in testCase && testCase.live !== undefined;

const LIVE_FLAG_BY_PROVIDER = { ollama: '--live on', anthropic: '--live-anthropic' };

export const NEEDS_SANDBOX_MESSAGE =
  'a real model chooses its own commands here, so it needs a sandbox that hides your files and the network: bubblewrap or Seatbelt';

export const isSafeForLiveModel = (isolation: Isolation): boolean => ['bubblewrap', 'seatbelt'].includes(isolation);

/** Runs the live checks' cases against a real model. Adds each run to `evidence`, or the reason why it was skipped. */
export async function runLiveCases(
  evidence: Evidence,
  session: GradingSession,
  course: Course,
  options: LiveOptions,
): Promise<void> {
  const liveChecks = course.checks.filter(({ tier }) => tier === 'live');
  for (const { id } of liveChecks) evidence.notRun[id] = 'Not run.';
  const names = namedCases(course.checks);
  const seenIn = runReaderOf(evidence, course);

  async function runOrSayWhyNot(check: Check): Promise<string | undefined> {
    const cases = casesOf(check).filter((testCase): testCase is ConverseCase => needsLiveModel(testCase));
    const provider = cases[0]?.provider ?? 'ollama';
    const connect = options[provider];
    if (!connect) return `Not run: use ${LIVE_FLAG_BY_PROVIDER[provider]}.`;
    if (options.only && !options.only.includes(check.id)) return 'Not run.';
    if (!isSafeForLiveModel(session.isolation) && cases.some(({ live }) => live?.needsSandbox))
      return `Not run: ${NEEDS_SANDBOX_MESSAGE}.`;
    const unmet = course.checks.find(
      (each) => check.waitsFor?.includes(each.id) && !checkPasses(each, evidence, course),
    );
    if (unmet && !(options.always && provider === 'ollama')) return `Not run until ${unmet.id} passes.`;

    const live = await connect().catch((error: unknown) =>
      error instanceof MachineError ? error : Promise.reject(error),
    );
    if (live instanceof MachineError) return live.message;
    for (const testCase of cases) {
      const name = names.get(testCase) ?? '';
      if (evidence.runs[name]) continue;
      // A case may adjust itself to another case's run, and may cap the length of each reply after the first.
      const { fittedTo, laterMaxTokens } = testCase.live ?? {};
      const earlier = fittedTo && seenIn(fittedTo.case);
      const model: Model = (prompt) =>
        live.answer(prompt.earlier.length > 0 ? { ...prompt, maxTokens: laterMaxTokens } : prompt);
      options.onProgress?.(`${check.id}: waiting for ${live.name}`);
      const runs = await session.caseRunner
        .run({ ...testCase, ...(earlier && fittedTo.fit(earlier)) }, name, { model })
        .finally(options.onProgress);
      evidence.runs[name] = runs.map((run) => ({ ...run, liveModel: `${live.name} (${live.server})` }));
    }
    return undefined;
  }

  for (const check of liveChecks) {
    const reason = await runOrSayWhyNot(check);
    if (reason) evidence.notRun[check.id] = reason;
    else delete evidence.notRun[check.id];
  }
}
