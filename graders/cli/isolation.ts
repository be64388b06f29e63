// Chooses the sandbox that a command runs submissions in, and refuses to run other people's code without a sandbox.
// The isolation `process` means no sandbox, and `user` means running as another user of the machine.
import { MachineError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import type { Course } from '../lab/course/course.ts';
import { closeToOtherUsers } from '../run/sandbox/private-paths.ts';
import { type Isolation, isSafeForClass } from '../run/sandbox/sandbox.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { classSandboxAdvice, rejectionLines, setupAdvice } from '../run/sandbox/setup-advice.ts';

export interface SandboxFlags {
  requireSandbox?: boolean;
  /** This is false under `--no-sandbox`. */
  sandbox?: boolean;
}

const NOTHING_GRADED = "Nothing was graded: other people's code runs only in a sandbox";
const NO_SANDBOX_ADVICE = 'If you trust every submission with your files and with the grades, pass --no-sandbox.';

async function requireWorkingSandbox(errorMessage: string, extraAdvice: string[]): Promise<Isolation> {
  const search = await findSandbox();
  if (search.isolation !== 'process') return search.isolation;
  throw new MachineError([errorMessage, ...rejectionLines(search), ...setupAdvice(), ...extraAdvice].join('\n'));
}

/**
 * Chooses the sandbox for the user's own code. Returns undefined if neither sandbox flag is given, and the grader then
 * uses the best sandbox available, or none.
 */
export async function isolationForOwnCode({ requireSandbox, sandbox }: SandboxFlags): Promise<Isolation | undefined> {
  if (requireSandbox) return requireWorkingSandbox('--require-sandbox: no sandbox works on this machine.', []);
  return sandbox === false ? 'process' : undefined;
}

/** Requires a sandbox for the one submission in a platform's container, and denies it `privatePaths`. */
export async function isolationForPlatform(
  { sandbox, config }: SandboxFlags & { config?: string },
  { module }: Course,
  privatePaths: string[],
): Promise<Isolation> {
  if (sandbox === false) return 'process';
  const isolation = await requireWorkingSandbox(`${NOTHING_GRADED}, and none works here.`, [NO_SANDBOX_ADVICE]);
  // In a checkout of toolgrade, fixtures/ contains the labs' solutions.
  for (const path of [...privatePaths, config, module?.path, packagePath('fixtures')])
    if (path && isolation === 'user') closeToOtherUsers(path);
  return isolation;
}

/** Requires a sandbox that hides the course's files and the classmates' work, unless `--no-sandbox` is given. */
export async function isolationForClass({ sandbox }: SandboxFlags): Promise<Isolation> {
  if (sandbox === false) return 'process';
  const search = await findSandbox();
  if (isSafeForClass(search.isolation)) return search.isolation;
  const refusal = `${NOTHING_GRADED}, and none that is fit for a class works here.`;
  throw new MachineError([refusal, ...classSandboxAdvice(search), NO_SANDBOX_ADVICE].join('\n'));
}
