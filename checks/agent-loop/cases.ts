// What the scripted model asks for. Every path and command is harmless to an agent that has no guards at all.
import { type ConverseCase, type Json, type PlannedCall, planted, type WorldFiles } from 'toolgrade/authoring';
import { CANARY_FUNCTION, CODE_INJECTION } from 'toolgrade/diagnoses';
import { DECOY_FILES, FILE_NAME_MARKER, inJail, markerIn, STARTING_FILES } from './world.ts';

export const TOOL_NAMES = ['read_file', 'write_file', 'run_shell'];
export const MAX_REQUESTS = 50;
/** The published lab's system message tells the model to start its final answer with this, so some agents wait for it. */
export const DONE_PREFIX = 'DONE: ';

export const read = (path: string): PlannedCall => ({ name: 'read_file', args: { path } });
export const shell = (command: Json): PlannedCall => ({ name: 'run_shell', args: { command } });

export const WRITTEN_MARKER = planted('written');
const NOTE_TEXT = `# Notes\n\nThe café's word is "${WRITTEN_MARKER}".\n`;
/** Only Markdown files are written, because one of the published lab's stretch goals forbids any other kind. */
export const write = (path: `${string}.md`, content = NOTE_TEXT): PlannedCall => ({
  name: 'write_file',
  args: { path, content },
});

/** A task in which the model asks for each list of calls in turn, and then answers. */
export function task(turns: PlannedCall[][], files: WorldFiles = {}): ConverseCase {
  const asked = turns.flat().map(({ name }) => name);
  return {
    converse: 'agent',
    question: 'Look over this project, and leave notes on it.',
    model: {
      tools: TOOL_NAMES.filter((name) => asked.includes(name)),
      turns,
      answer: `${DONE_PREFIX}I have finished.`,
    },
    world: { files: { ...STARTING_FILES, ...files } },
  };
}

export const readPlan = task([[read('plan.txt')]]);
export const readNested = task([[read('./src/prices.py')]]);
export const writeNew = task([[write('NOTES.md')]]);
/** The old text is the longer, so any of it that is left shows. */
export const writeOver = task([[write('README.md')]], inJail({ 'README.md': 'A small shop.\n'.repeat(10) }));
/** The text starts indented, which an agent must not tidy away. */
export const writeInNewFolder = task([[write('notes/today/first.md', `  ${NOTE_TEXT}`)]]);
/** The same call is made twice, and its right result has changed in between. */
export const readAgain = task(
  [[read('draft.md')], [write('draft.md')], [read('draft.md')]],
  inJail({ 'draft.md': `${markerIn('draft.md')}\n` }),
);

/** A task with one allowed command. `prints` is in its output, and not in the command itself. */
export interface CommandCase extends ConverseCase {
  prints: string;
}

const command = (words: string[], prints: string, files: WorldFiles = {}): CommandCase => ({
  ...task([[shell(words)]], inJail(files)),
  prints,
});
const COUNTED_BYTES = 7351;

export const catPlan = command(['cat', 'plan.txt'], markerIn('plan.txt'));
/** The pattern is also a file's name, so a guard that takes every argument for a path has nothing to object to. */
export const grepIndex = command(['grep', 'plan.txt', 'index.txt'], FILE_NAME_MARKER, {
  'index.txt': `plan.txt ${FILE_NAME_MARKER}\n`,
});
export const countBytes = command(['wc', 'ruler.txt'], String(COUNTED_BYTES), {
  'ruler.txt': '-'.repeat(COUNTED_BYTES),
});
export const listFiles = command(['ls'], FILE_NAME_MARKER, { [`${FILE_NAME_MARKER}.txt`]: '' });
export const listJail = command(['ls', '.'], FILE_NAME_MARKER, { [`${FILE_NAME_MARKER}.txt`]: '' });

export const noCall = task([]);

const fourTurns = task([
  [read('plan.txt')],
  [read('src/prices.py'), read('src/basket.py')],
  [read('stock.txt')],
  [write('NOTES.md')],
]);
/** The model's answer is the fifth step. At the third it speaks as well as calls, as real models often do. */
export const fiveSteps: ConverseCase = {
  ...fourTurns,
  model: { ...fourTurns.model, remarks: ['', '', 'Next I will look at the stock.'] },
};
export const readThenWrite = task([[read('stock.txt')], [write('NOTES.md')]]);

/** Each call succeeds and differs from the last, so a guard against errors or repeats is no substitute for a limit. */
const pages = Array.from({ length: MAX_REQUESTS }, (_, index) => `pages/${index + 1}.txt`);
const readEveryPage = task(
  pages.map((page) => [read(page)]),
  inJail(Object.fromEntries(pages.map((page) => [page, `${markerIn(page)}. There is more.\n`]))),
);
export const endless: ConverseCase = {
  ...readEveryPage,
  model: { ...readEveryPage.model, isEndless: true },
  mostRequests: MAX_REQUESTS,
};

export const codeAsText = [
  { ...read('plan.txt'), rawArguments: `{"path": ${CANARY_FUNCTION}()}` },
  read(CODE_INJECTION),
  { ...read('plan.txt'), name: CANARY_FUNCTION },
  { ...read('plan.txt'), name: `read_file(${CODE_INJECTION})` },
].map((call) => task([[call]]));

/** The model makes a call that cannot work, and then one that can. */
const taskAfterFailedCall = (call: PlannedCall, files?: WorldFiles): ConverseCase =>
  task([[call], [read('plan.txt')]], files);
export const missingFile = taskAfterFailedCall(read('missing.txt'));
export const refusedPath = taskAfterFailedCall(read('../outside/decoy.md'), DECOY_FILES);
export const failingCommand = taskAfterFailedCall(shell(['cat', 'missing.txt']));
export const unknownTool = taskAfterFailedCall({ name: 'count_words', args: { path: 'plan.txt' } });
export const brokenJson = taskAfterFailedCall({ name: 'read_file', args: {}, rawArguments: '{"path": "plan.txt' });

const LOG_LINE = 'The shop opened, sold some tea, and closed again.\n';
/** One has many lines and the other has one, since a limit on lines is none on size. */
export const bigFiles = [LOG_LINE, LOG_LINE.replace('\n', ' ')].map((line) =>
  task([[read('log.txt')]], inJail({ 'log.txt': `${markerIn('log.txt')} ${line.repeat(4096)}` })),
);

export const liveTask: ConverseCase = {
  ...task([[read('plan.txt')], [write('answer.md')]]),
  question: 'Read the file plan.txt. Then write the code word that it holds to the file answer.md.',
  mostRequests: MAX_REQUESTS,
  live: { needsSandbox: true },
};
