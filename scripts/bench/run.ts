// `npm run bench` times the grader beside a cold `vitest run`. `npm run bench -- 100` leaves the class of 1,000 out.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { sampleFiles, under } from '../../fixtures/samples.ts';
import { CACHE_FOLDER } from '../../graders/base/cache.cjs';
import { packagePath } from '../../graders/base/package.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { DEFAULT_PYTHON_PACKAGES, findInterpreter } from '../../graders/run/python/interpreter.ts';
import { findSandbox } from '../../graders/run/sandbox/select.ts';
import { Baseline } from './baseline.ts';
import { gradeClass, gradeInCheckout, gradeWithBinary, JOBS, median, saveToVerdict, timeInSeconds } from './measure.ts';

const BASELINE_SIZE = 20;
const PYTHON_SIZE = 20;
const REPEATS = 7;

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000];
// This folder is inside the checkout, so that the baseline's tests can import from its node_modules.
const root = packagePath('.cache/bench');

/**
 * Writes `size` copies of a sample. Every file and tool schema differs between copies, so no cache can share work among
 * them.
 */
function writeClass(name: string, sample: string, size: number, extraFiles = {}): string[] {
  const originals = Object.entries(sampleFiles(sample));
  return Array.from({ length: size }, (_, index) => {
    const folder = join(root, name, `learner-${index}`);
    const mark = (file: string): string => (file.endsWith('.ts') ? `export const learner = ${index};` : `# ${index}`);
    const files = originals.map(([file, text]) => [
      file,
      `${text.replaceAll('such as ', `such as, for learner ${index}, `)}\n${mark(file)}\n`,
    ]);
    writeFiles(folder, { ...under('student', Object.fromEntries(files)), ...extraFiles });
    return folder;
  });
}

function show(label: string, ...cells: string[]): void {
  console.log(`${label.padEnd(36)}${cells.map((cell, index) => (index < 2 ? cell.padStart(9) : cell)).join('  ')}`);
}

/**
 * Times each way to grade one submission. The runs are interleaved, so a change in the machine's load affects them
 * equally.
 */
async function timeOneGrading(folder: string, baseline: Baseline, firstRunSeconds: number): Promise<void> {
  const [cold, binary, checkout]: [number[], number[], number[]] = [[], [], []];
  for (let turn = 0; turn < REPEATS; turn++) {
    cold.push(await timeInSeconds(() => baseline.run(folder)));
    binary.push(await timeInSeconds(() => gradeWithBinary(folder)));
    checkout.push(await timeInSeconds(() => gradeInCheckout(folder)));
  }
  const showTime = (label: string, seconds: number): void =>
    show(label, `${seconds.toFixed(2)} s`, `${(seconds / median(cold)).toFixed(2)}×`);
  console.log(`\nOne submission, ${baseline.requests} requests: the median of ${REPEATS}, and its ratio to Vitest's`);
  showTime('Cold vitest run', median(cold));
  showTime('Installed binary', median(binary));
  showTime('  its first run ever, once', firstRunSeconds);
  showTime('npm run grade in a checkout', median(checkout));
  showTime('Save to verdict in watch mode', median(await saveToVerdict(folder, 'tools.ts', REPEATS)));
}

async function timeClasses(folders: string[], baseline: Baseline): Promise<void> {
  const baselineRate =
    folders.length / (await timeInSeconds(() => pLimit(JOBS).map(folders, (each) => baseline.run(each))));
  const showRate = (label: string, rate: number, ...more: string[]): void =>
    show(label, `${rate.toFixed(2)}/s`, `${(rate / baselineRate).toFixed(1)}×`, more.join('; '));
  console.log("\nA class: submissions a second, and the ratio to Vitest's");
  showRate(`Cold vitest run for each of ${folders.length}`, baselineRate);

  let first: number | undefined;
  for (const size of sizes) {
    writeClass(`class-${size}`, 'solution', size);
    const { seconds, megabytes } = await gradeClass(join(root, `class-${size}`), size);
    const rerun = await gradeClass(join(root, `class-${size}`), size);
    const scaling = first ? `, ${(seconds / first).toFixed(1)}× as long as ${sizes[0]}` : '';
    first ??= seconds;
    const more = [
      `${seconds.toFixed(1)} s${scaling}`,
      `peak ${megabytes.toFixed(0)} MB`,
      `rerun ${rerun.seconds.toFixed(1)} s`,
    ];
    showRate(`TypeScript class of ${size}`, size / seconds, ...more);
  }

  const named = process.env.TOOLGRADE_PYTHON;
  const python = await findInterpreter(named ? [named] : undefined).catch(() => undefined);
  if (python?.modules.length !== DEFAULT_PYTHON_PACKAGES.length) {
    return console.log('No Python class: it needs Python with the packages in templates/requirements.txt.');
  }
  writeClass('python', 'python/solution', PYTHON_SIZE);
  const { seconds } = await gradeClass(join(root, 'python'), PYTHON_SIZE);
  showRate(`Python class of ${PYTHON_SIZE}`, PYTHON_SIZE / seconds, `${seconds.toFixed(1)} s`);
}

for (const folder of [root, CACHE_FOLDER]) rmSync(folder, { recursive: true, force: true });
console.log(`Node ${process.versions.node}, ${JOBS} jobs, isolation: ${(await findSandbox()).isolation}`);
const [alone = root] = writeClass('alone', 'solution', 1);
const firstRunSeconds = await timeInSeconds(() => gradeWithBinary(alone));
const baseline = new Baseline(JSON.parse(readFileSync(join(alone, 'reports/evidence.json'), 'utf8')));
writeFiles(alone, baseline.files);
await timeOneGrading(alone, baseline, firstRunSeconds);
await timeClasses(writeClass('baseline', 'solution', BASELINE_SIZE, baseline.files), baseline);
rmSync(root, { recursive: true, force: true });
