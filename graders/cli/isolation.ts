// Chooses the sandbox that a command runs submissions in, and refuses to run other people's code without a sandbox.
import { MachineError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import type { Course } from '../course/course.ts';
import { keepPrivate } from '../run/sandbox/private-paths.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { rejectionLines, setupAdvice } from '../run/sandbox/setup-advice.ts';

export interface SandboxFlags {
  requireSandbox?: boolean;
  /** This is false under `--no-sandbox`. */
  sandbox?: boolean;
}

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

/**
 * Requires a sandbox unless `--no-sandbox` is given. Submissions are denied `privatePaths`, such as others' work and
 * grades.
 */
export async function isolationForOthersCode(
  { sandbox, config }: SandboxFlags & { config?: string },
  { module }: Course,
  privatePaths: (string | undefined)[],
): Promise<Isolation> {
  if (sandbox === false) return 'process';
  // In a checkout of toolgrade, fixtures/ contains the labs' solutions.
  keepPrivate([...privatePaths, config, module?.path, packagePath('fixtures')]);
  return requireWorkingSandbox("Nothing was graded: other people's code runs only in a sandbox, and none works here.", [
    'If you trust every submission with your files and with the grades, pass --no-sandbox.',
  ]);
}
