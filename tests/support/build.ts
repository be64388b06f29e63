import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** The tests run the compiled command line, which is what a package's users get. */
export default async function setup() {
  await execa('npm', ['run', 'build']);
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgrade-tests-')));
  process.env.TOOLGRADE_TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true });
}
