import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** The tests run the compiled command line, which is what a package's users get. */
export default async function setup() {
  // Vitest calls this once for each project.
  if (process.env.TOOLGRADE_TEST_SCRATCH) return undefined;
  await execa('npm', ['run', 'build']);
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgrade-tests-')));
  // An unprivileged user must be able to reach what is in here, or a test that it is kept out could not fail.
  chmodSync(scratch, 0o755);
  process.env.TOOLGRADE_TEST_SCRATCH = scratch;
  // This can take many seconds. If it blocked, Vitest would not hear its last worker end, and would warn of a time-out.
  return () => rm(scratch, { recursive: true, force: true });
}
