// Go ships its standard library as source, and compiling `net/http` alone is over the limits on time and disk. So the
// grader compiles the standard packages that a submission imports, and the sandbox gets them read-only. None of the
// submission's own code is compiled outside the sandbox.
import { execFile } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { computeOnce } from '../base/compute-once.ts';
import { errorMessageOf, MachineError } from '../base/errors.ts';
import { scratchFolder } from '../base/scratch.ts';
import { decodeUtf8, type Submission } from '../submission/submission.ts';
import type { LaunchSpec } from './sandbox/sandbox.ts';

/** Every submission shares one folder, and must never find a package in it half written. */
const oneAtATime = pLimit(1);

export async function withGoLibrary<Launch extends LaunchSpec>(
  launch: Launch,
  go: string,
  { files }: Submission,
): Promise<Launch> {
  const sources = [...files].flatMap(([path, bytes]) => (path.endsWith('.go') ? bytes.toString() : []));
  if (sources.length === 0) return launch;
  const folder = await computeOnce('go folder', async () => scratchFolder('go'));
  // `installgoroot=all` makes Go keep compiled standard packages as files in `-pkgdir`, and later use them from there.
  const env = { GODEBUG: 'installgoroot=all', GOFLAGS: `'-pkgdir=${folder}'`, CGO_ENABLED: '0', GOTOOLCHAIN: 'local' };
  // Go's own cache makes this quick from the second time on. No other setting of the user's may change what is built.
  const { HOME = folder, XDG_CACHE_HOME, LOCALAPPDATA, GOCACHE, TEMP, TMPDIR } = process.env;
  const options = {
    cwd: folder,
    env: { ...env, GOENV: 'off', HOME, XDG_CACHE_HOME, LOCALAPPDATA, GOCACHE, TEMP, TMPDIR },
  };
  async function run(...args: string[]): Promise<string[]> {
    const { stdout } = await promisify(execFile)(go, args, options).catch((error: unknown) => {
      throw new MachineError(`Go's standard library could not be compiled: ${errorMessageOf(error)}`);
    });
    return stdout.match(/\S+/g) ?? [];
  }

  const [version = ''] = await computeOnce('go version', () => run('env', 'GOVERSION'));
  const [, wantedVersion = ''] = /^go +([\d.]{1,20})/m.exec(decodeUtf8(files.get('go.mod'))) ?? [];
  if (`go${wantedVersion}`.localeCompare(version, 'en', { numeric: true }) > 0)
    throw new MachineError(
      `go.mod asks for Go ${wantedVersion}, and this machine has ${version}, so nothing was scored.`,
    );

  const standard = await computeOnce('go std', () => run('list', 'std'));
  const imported = standard.filter((name) => sources.some((text) => text.includes(`"${name}"`)));
  await computeOnce(`go install ${imported}`, () =>
    oneAtATime(async () => {
      await run('install', ...(await run('list', '-deps', 'runtime', ...imported)));
      for (const path of ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })])
        chmodSync(join(folder, path), 0o755);
    }),
  );
  return { ...launch, env: { ...launch.env, ...env }, reads: [...launch.reads, folder] };
}
