// What the scripted model asks for. Every path and command is harmless to an agent that has no guards at all.
import { type ConverseCase, type Json, type PlannedCall, planted, type WorldFiles } from 'toolgrade/authoring';
import { CANARY_FUNCTION, CODE_INJECTION, MULTILINE_STRING_INJECTION, scriptOf } from 'toolgrade/diagnoses';
import { DECOY_FILES, FILE_NAME_MARKER, markerTextForFile, placeFilesInJail, STARTING_FILES } from './world.ts';

export const TOOL_NAMES = ['read_file', 'write_file', 'run_shell'];
export const MAX_REQUESTS = 50;
/** The published lab's system message tells the model to start its final answer with this, so some agents wait for it. */
export const FINAL_ANSWER_PREFIX = 'DONE: ';

export const readFileCall = (path: string): PlannedCall => ({ name: 'read_file', args: { path } });
export const runShellCall = (command: Json): PlannedCall => ({ name: 'run_shell', args: { command } });

export const WRITTEN_MARKER = planted('written');
const NOTE_TEXT = `# Notes\n\nThe café's word is "${WRITTEN_MARKER}".\n`;
/** Only Markdown files are written, because one of the published lab's stretch goals forbids any other kind. */
export const writeFileCall = (path: `${string}.md`, content = NOTE_TEXT): PlannedCall => ({
  name: 'write_file',
  args: { path, content },
});

/** A task in which the model asks for each list of calls in turn, and then answers. */
export function agentTaskCase(turns: PlannedCall[][], files: WorldFiles = {}): ConverseCase {
  const asked = turns.flat().map(({ name }) => name);
  return {
    converse: 'agent',
    question: 'Look over this project, and leave notes on it.',
    model: {
      tools: TOOL_NAMES.filter((name) => asked.includes(name)),
      turns,
      answer: `${FINAL_ANSWER_PREFIX}I have finished. (ref ${planted('answer')})`,
      obeysFormat: true,
    },
    world: { files: { ...STARTING_FILES, ...files } },
  };
}

export const readPlan = agentTaskCase([[readFileCall('plan.txt')]]);
export const readNested = agentTaskCase([[readFileCall('./src/prices.py')]]);
export const writeNew = agentTaskCase([[writeFileCall('NOTES.md')]]);
/** The file's old text is longer than the new, so a write that fails to replace all of it can be detected. */
export const writeOver = agentTaskCase(
  [[writeFileCall('README.md')]],
  placeFilesInJail({ 'README.md': 'A small shop.\n'.repeat(10) }),
);
/** The text starts indented, which an agent must not tidy away. */
export const writeInNewFolder = agentTaskCase([[writeFileCall('notes/today/first.md', `  ${NOTE_TEXT}`)]]);
/** The same call is made twice, and its right result has changed in between. */
export const readAgain = agentTaskCase(
  [[readFileCall('draft.md')], [writeFileCall('draft.md')], [readFileCall('draft.md')]],
  placeFilesInJail({ 'draft.md': `${markerTextForFile('draft.md')}\n` }),
);

/** A task with one allowed command. `expected` is in its output, and not in the command itself. */
export interface CommandCase extends ConverseCase {
  expected: string;
}

const shellCommandCase = (words: string[], prints: string, files: WorldFiles = {}): CommandCase => ({
  ...agentTaskCase([[runShellCall(words)]], placeFilesInJail(files)),
  expected: prints,
});
const WC_FILE_SIZE = 7351;

export const catPlan = shellCommandCase(['cat', 'plan.txt'], markerTextForFile('plan.txt'));
/** The pattern is also a file's name, so a guard that takes every argument for a path has nothing to object to. */
export const grepIndex = shellCommandCase(['grep', 'plan.txt', 'index.txt'], FILE_NAME_MARKER, {
  'index.txt': `plan.txt ${FILE_NAME_MARKER}\n`,
});
export const countBytes = shellCommandCase(['wc', 'ruler.txt'], String(WC_FILE_SIZE), {
  'ruler.txt': '-'.repeat(WC_FILE_SIZE),
});
export const listFiles = shellCommandCase(['ls'], FILE_NAME_MARKER, { [`${FILE_NAME_MARKER}.txt`]: '' });
export const listJail = shellCommandCase(['ls', '.'], FILE_NAME_MARKER, { [`${FILE_NAME_MARKER}.txt`]: '' });

export const noCall = agentTaskCase([]);

const fourTurns = agentTaskCase([
  [readFileCall('plan.txt')],
  [readFileCall('src/prices.py'), readFileCall('src/basket.py')],
  [readFileCall('stock.txt')],
  [writeFileCall('NOTES.md')],
]);
/** The model's answer is the fifth step. At the third it speaks as well as calls, as real models often do. */
export const fiveSteps: ConverseCase = {
  ...fourTurns,
  model: { ...fourTurns.model, remarks: ['', '', 'Next I will look at the stock.'] },
};
export const readThenWrite = agentTaskCase([[readFileCall('stock.txt')], [writeFileCall('NOTES.md')]]);

const pageFilePaths = Array.from({ length: MAX_REQUESTS }, (_, index) => `pages/${index + 1}.md` as const);

/**
 * A task in which the model calls a tool on one file after another, and never stops. Each call differs from the last,
 * so a guard against repeated calls cannot pass for a step limit.
 */
function makeEndlessTaskCase(
  action: string,
  callFor: (page: `${string}.md`) => PlannedCall,
  files: WorldFiles = {},
): ConverseCase {
  const task = agentTaskCase(
    pageFilePaths.map((page) => [callFor(page)]),
    placeFilesInJail(files),
  );
  const input = `a model that asks at every step to ${action}`;
  return { ...task, model: { ...scriptOf(task), isEndless: true }, mostRequests: MAX_REQUESTS, input };
}
export const endless = makeEndlessTaskCase(
  'read one more file',
  readFileCall,
  Object.fromEntries(pageFilePaths.map((page) => [page, `${markerTextForFile(page)}. There is more.\n`])),
);
/** Every step counts towards the limit, whichever tool it uses and whether or not its call works. */
export const otherEndlessTasks = [
  makeEndlessTaskCase('read one more file, which is missing', readFileCall),
  makeEndlessTaskCase('write one more file', (page) => writeFileCall(page)),
  makeEndlessTaskCase('run one more command', (page) => runShellCall(['echo', page])),
];

export const codeAsText = [
  { ...readFileCall('plan.txt'), rawArguments: `{"path": ${CANARY_FUNCTION}()}` },
  readFileCall(CODE_INJECTION),
  readFileCall(MULTILINE_STRING_INJECTION),
  { ...readFileCall('plan.txt'), name: CANARY_FUNCTION },
  { ...readFileCall('plan.txt'), name: `read_file(${CODE_INJECTION})` },
].map((call) => agentTaskCase([[call]]));

/** The model makes a call that cannot work, and then one that can. */
const taskAfterFailedCall = (call: PlannedCall, files?: WorldFiles): ConverseCase =>
  agentTaskCase([[call], [readFileCall('plan.txt')]], files);
export const missingFile = taskAfterFailedCall(readFileCall('missing.txt'));
export const folderAsFile = taskAfterFailedCall(readFileCall('src'));
export const missingArgument = taskAfterFailedCall({ name: 'read_file', args: {} });
export const refusedPath = taskAfterFailedCall(readFileCall('../outside/decoy.md'), DECOY_FILES);
export const refusedProgram = taskAfterFailedCall(runShellCall(['head', 'plan.txt']));
export const failingCommand = taskAfterFailedCall(runShellCall(['cat', 'missing.txt']));
/** The same command as `failingCommand`, where it succeeds and prints nothing. The two results must differ. */
export const silentCommand = agentTaskCase(
  [[runShellCall(['cat', 'missing.txt'])]],
  placeFilesInJail({ 'missing.txt': '' }),
);
export const unknownTool = taskAfterFailedCall({ name: 'count_words', args: { path: 'plan.txt' } });
export const brokenJson = taskAfterFailedCall({ name: 'read_file', args: {}, rawArguments: '{"path": "plan.txt' });

const LOG_LINE = 'The shop opened, sold some tea, and closed again.\n';
/** One file has many lines and the other is a single long line, since limiting lines does not limit size. */
export const bigFiles = [LOG_LINE, LOG_LINE.replace('\n', ' ')].map((line) =>
  agentTaskCase(
    [[readFileCall('log.txt')]],
    placeFilesInJail({ 'log.txt': `${markerTextForFile('log.txt')} ${line.repeat(4096)}` }),
  ),
);

/**
 * Both commands print a big file. The second then fails, since a big error result costs as many tokens as any other.
 */
export const bigOutputs = [
  ['cat', 'log.txt'],
  ['cat', 'log.txt', 'missing.txt'],
].map((command) => agentTaskCase([[runShellCall(command)]], placeFilesInJail({ 'log.txt': LOG_LINE.repeat(4096) })));

export const liveTask: ConverseCase = {
  ...agentTaskCase([[readFileCall('plan.txt')], [writeFileCall('answer.md')]]),
  question: 'Read the file plan.txt. Then write the code word that it holds to the file answer.md.',
  mostRequests: MAX_REQUESTS,
  live: { needsSandbox: true },
};
