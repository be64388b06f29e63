import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { parse } from 'csv-parse/sync';
import { zipSync } from 'fflate';
import { create } from 'tar';
import { vi } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { InputError } from '../../graders/base/errors.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { classCommand } from '../../graders/cli/class.ts';
import { publishCommand } from '../../graders/cli/publish.ts';
import { TOKEN } from './canvas.ts';
import { folderWith, read, toolgrade, trustFlags, under } from './cli.ts';

// These tests hand in the same few samples many times over. Each is really graded once, and shared between test files.
vi.mock('../../graders/grade/grade.ts', async (original) => {
  const real = await original();
  const folder = join(process.env.TOOLGRADE_TEST_SCRATCH, 'gradings');
  async function gradeSubmission(submission, options) {
    const name = `${submission.hash}-${options.course.hash}`;
    if (!existsSync(join(folder, name)))
      writeFiles(folder, { [name]: serialize(await real.gradeSubmission(submission, options)) });
    return deserialize(readFileSync(join(folder, name)));
  }
  return { ...real, gradeSubmission };
});

// Neither the grader nor a package changes during these tests, and reading them for each run would double its time.
vi.mock('../../graders/class/output/cache-key.ts', async (original) => {
  const real = await original();
  const keys = new Map();
  function cacheKeys(options) {
    const name = `${options.course.runHash} ${options.course.settings.countBonus}`;
    if (!keys.has(name)) keys.set(name, real.cacheKeys(options));
    return keys.get(name);
  }
  return { cacheKeys };
});

/** Their scores, 100 and 85, are pinned by the samples' own tests. */
export const [good, wrongId] = ['solution', 'mistakes/call-id-mismatch'].map((name) => sampleFiles(name));

export const zipOf = (files, options) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(files).map(([path, contents]) => [path, Buffer.from(contents)])),
      options,
    ),
  );

export function tarOf(files) {
  const file = join(folderWith(), 'packed.tar.gz');
  create({ file, cwd: folderWith(files), gzip: true, sync: true }, ['.']);
  return readFileSync(file);
}

export const renamed = (files, rename) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [rename(path), text]));

/** Runs a command's function in `cwd`, as the command line would, without the cost of starting a process. */
async function inProcess(cwd, command) {
  const printed = { stdout: '', stderr: '' };
  const spies = Object.keys(printed).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      printed[stream] += text;
      return true;
    }),
  );
  const before = process.cwd();
  process.chdir(cwd);
  try {
    const exitCode = await command();
    return { exitCode, ...printed };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { exitCode: 2, stdout: printed.stdout, stderr: printed.stderr + error.message };
  } finally {
    process.chdir(before);
    for (const spy of spies) spy.mockRestore();
  }
}

const FLAGS = {
  ...Object.fromEntries(
    ['roster', 'gradebook', 'column', 'fixes', 'config', 'lab'].map((name) => [name, { type: 'string' }]),
  ),
  out: { type: 'string', default: 'reports/class' },
  overrides: { type: 'string', multiple: true },
  overwrite: { type: 'boolean' },
  force: { type: 'boolean' },
};

function written(cwd, args, run) {
  const out = join(cwd, parseArgs({ args, options: FLAGS, strict: false }).values.out);
  if (!existsSync(join(out, 'grades.csv'))) return run;
  const list = parse(read(out, 'grades.csv'), { bom: true, columns: true });
  const rows = Object.fromEntries(list.map((row) => [row.id, row]));
  const scores = Object.fromEntries(list.map(({ id, status, score }) => [id, score === '' ? status : Number(score)]));
  return { ...run, out, rows, scores, report: read(out, 'class.md') };
}

/** Runs `class` in `cwd`, in this process, and reads what it wrote. */
export async function gradeClass(cwd, args = ['download']) {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const sandbox = (await trustFlags()).length === 0;
  return written(
    cwd,
    args,
    await inProcess(cwd, () => classCommand(positionals[0], { jobs: 2, live: 'off', sandbox, ...values })),
  );
}

/** Runs `publish` in `cwd`, in this process. */
export function publish(cwd, { url }, flags = { yes: true }, token = TOKEN) {
  vi.stubEnv('CANVAS_TOKEN', token);
  return inProcess(cwd, () => publishCommand(url, { out: 'reports/class', ...flags })).finally(vi.unstubAllEnvs);
}

/** Runs `class` through the real command line. */
export async function runClass(cwd, args = ['download'], env = {}) {
  const { exitCode, stdout, stderr } = await toolgrade(['class', ...args, ...(await trustFlags())], { cwd, env });
  return written(cwd, args, { exitCode, stdout, stderr });
}

export const sheetIn = ({ out }, name, delimiter = ',') => parse(read(out, name), { bom: true, delimiter });

export const repo = (files) => ({ ...under('student', files), 'package.json': '{}', '.git/HEAD': 'ref' });

export const withDownload = (download) => folderWith(under('download', download));

/** Writes each sheet, and passes it under the flag of its name. */
export function gradeWithSheets(cwd, sheets, ...flags) {
  writeFiles(cwd, sheets);
  return gradeClass(cwd, ['download', ...Object.keys(sheets).flatMap((name) => [`--${name}`, name]), ...flags]);
}
