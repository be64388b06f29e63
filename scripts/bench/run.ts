// `npm run bench` measures a class of 100 beside the baseline; `npm run bench -- 100 1000` shows how it scales.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { sampleFiles, under } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { writeFiles } from '../../graders/base/write.ts';
import type { Evidence } from '../../graders/evidence/evidence.ts';
import { bestIsolation } from '../../graders/run/sandbox.ts';
import { BASELINE_FILES, runBaseline } from './baseline.ts';

const BASELINE_SIZE = 20;
const SAVES = 5;
const MAIN = packagePath('dist/graders/cli/main.js');
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.log("peak",process.resourceUsage().maxRSS))';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100];
const jobs = availableParallelism();
// Inside the checkout, so that the baseline finds the packages.
const root = packagePath('.cache/bench');

/** The solution's four files, made distinct. */
function writeClass(name: string, size: number, more = {}): string[] {
  const solution = Object.entries(sampleFiles('solution'));
  return Array.from({ length: size }, (_, index) => {
    const folder = join(root, name, `learner-${index}`);
    const files = Object.fromEntries(
      solution.map(([file, text]) => [file, `${text}\nexport const learner = ${index};\n`]),
    );
    writeFiles(folder, { ...under('student', files), ...more });
    return folder;
  });
}

async function timed<Value>(work: () => Promise<Value>): Promise<{ seconds: number; value: Value }> {
  const start = performance.now();
  const value = await work();
  return { seconds: (performance.now() - start) / 1000, value };
}

async function gradeClass(size: number): Promise<number> {
  const args = ['class', `class-${size}`, '--out', `out-${size}`, '--jobs', String(jobs)];
  const { stdout } = await execa(process.execPath, ['--import', REPORT_MEMORY, MAIN, ...args], { cwd: root });
  if (!stdout.includes(`${size} graded. Mean 100.0`)) throw new Error(`Not everyone scored 100:\n${stdout}`);
  return Number(/peak (\d+)/.exec(stdout)?.[1]) / 1024;
}

async function saveToVerdict(folder: string): Promise<number[]> {
  const watcher = execa(process.execPath, [MAIN, 'grade', '--watch'], { cwd: folder, reject: false });
  const seconds: number[] = [];
  let saved: number | undefined;
  for await (const line of watcher) {
    if (line.startsWith('Score:') && saved) seconds.push((performance.now() - saved) / 1000);
    if (!line.startsWith('Watching')) continue;
    if (seconds.length === SAVES) watcher.kill();
    saved = performance.now();
    appendFileSync(join(folder, 'student/tools.ts'), '// saved\n');
  }
  return seconds;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

rmSync(root, { recursive: true, force: true });
console.log(`Node ${process.versions.node}, ${jobs} jobs, isolation: ${await bestIsolation()}`);
const folders = writeClass('baseline', BASELINE_SIZE, BASELINE_FILES);
const baseline = await timed(() => pLimit(jobs).map(folders, runBaseline));
const baselineRate = BASELINE_SIZE / baseline.seconds;
console.log(`Baseline: ${baselineRate.toFixed(2)} submissions/s, ${baseline.value[0]} requests each`);

let smallest: number | undefined;
for (const size of sizes) {
  writeClass(`class-${size}`, size);
  const first = await timed(() => gradeClass(size));
  const again = await timed(() => gradeClass(size));
  const { trips }: Evidence = JSON.parse(
    readFileSync(join(root, `out-${size}/students/learner-0/evidence.json`), 'utf8'),
  );
  const requests = Object.values(trips).flatMap((each) => each.flatMap(({ exchanges }) => exchanges)).length;
  const rate = size / first.seconds;
  smallest ??= first.seconds;
  console.log(
    `Class of ${size}: ${rate.toFixed(2)} submissions/s, ${requests} requests each, ${(rate / baselineRate).toFixed(1)}× the baseline; ` +
      `${first.seconds.toFixed(1)} s, ${(first.seconds / smallest).toFixed(1)}× the first class; peak ${first.value.toFixed(0)} MB; ` +
      `rerun ${again.seconds.toFixed(1)} s, ${((100 * again.seconds) / first.seconds).toFixed(1)}% of the run`,
  );
}

const cold: number[] = [];
for (const folder of folders.slice(0, SAVES)) cold.push((await timed(() => runBaseline(folder))).seconds);
const watched = median(await saveToVerdict(folders[0] ?? root));
console.log(
  `Save to verdict: ${watched.toFixed(2)} s; cold vitest run: ${median(cold).toFixed(2)} s; ${(median(cold) / watched).toFixed(1)}× as fast`,
);
rmSync(root, { recursive: true, force: true });
