// Decides what a command runs submissions in, and refuses to run other people's code without a sandbox.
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

async function sandboxOrRefusal(refusal: string, otherwise: string[]): Promise<Isolation> {
  const search = await findSandbox();
  if (search.isolation !== 'process') return search.isolation;
  throw new MachineError([refusal, ...rejectionLines(search), ...setupAdvice(), ...otherwise].join('\n'));
}

/** For the user's own code. Undefined leaves the grader to take the best that there is, which may be no sandbox. */
export async function isolationForOwnCode({ requireSandbox, sandbox }: SandboxFlags): Promise<Isolation | undefined> {
  if (requireSandbox) return sandboxOrRefusal('--require-sandbox: no sandbox works on this machine.', []);
  return sandbox === false ? 'process' : undefined;
}

/** For other people's code. `privatePaths` are the files and folders that hold their work and their grades. */
export async function isolationForOthersCode(
  { sandbox, config }: SandboxFlags & { config?: string },
  { module }: Course,
  privatePaths: (string | undefined)[],
): Promise<Isolation> {
  if (sandbox === false) return 'process';
  // A checkout has the labs' solutions among its fixtures.
  keepPrivate([...privatePaths, config, module?.path, packagePath('fixtures')]);
  return sandboxOrRefusal("Nothing was graded: other people's code runs only in a sandbox, and none works here.", [
    'If you trust every submission with your files and with the grades, pass --no-sandbox.',
  ]);
}
