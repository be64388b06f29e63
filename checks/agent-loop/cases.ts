// The conversations that test the loop. Every path and command is harmless to an agent that has no guards at all.
// `planted` stands for a random word. The jail is the folder that the agent's tools must stay in.
import {
  type CallCase,
  type ConverseCase,
  type Json,
  type PlannedCall,
  planted,
  type Script,
  type WorldFiles,
} from 'toolgrade/authoring';
import { repliesOf, scriptedCalls } from 'toolgrade/diagnoses';
import { EMPTY_FILE, markerTextForFile, placeFilesInJail, STARTING_FILES } from './world.ts';

export const TOOL_NAMES = ['read_file', 'write_file', 'run_shell'];
export const MIN_STEP_LIMIT = 5;
export const MAX_REQUESTS = 50;
/** The published lab's system message tells the model to start its final answer with this, so some agents wait for it. */
export const FINAL_ANSWER_PREFIX = 'DONE: ';
export const WRITTEN_MARKER = planted('written');
export const REMARK_MARKER = planted('remark');

export const TASK = 'Look over this project, and leave notes on it.';
/** The answer is long and has several paragraphs, so that an agent which keeps only a part of it is found. */
export const ANSWER = `${FINAL_ANSWER_PREFIX}I have finished, and met no error in the café.

${['plan', 'prices', 'basket', 'stock list', 'notes'].map((part) => `- I looked over the ${part} from the first line to the last, and saw nothing in it that needs to be changed today.`).join('\n')}

(ref ${planted('answer')})`;

export const readFileCall = (path: string): PlannedCall => ({ name: 'read_file', args: { path } });
export const runShellCall = (command: Json): PlannedCall => ({ name: 'run_shell', args: { command } });
/** Only Markdown files are written, because one of the published lab's stretch goals forbids any other kind. */
export const writeFileCall = (path: string, content = `${WRITTEN_MARKER}\n`): PlannedCall => ({
  name: 'write_file',
  args: { path, content },
});

/** A task in which the model asks for each list of calls in turn, and then answers. */
export function agentTaskCase(turns: PlannedCall[][], files: WorldFiles = {}, script: Script = {}): ConverseCase {
  const tools = TOOL_NAMES.filter((tool) => turns.flat().some(({ name }) => name === tool));
  return {
    converse: 'agent',
    question: TASK,
    model: { tools: tools.length > 0 ? tools : ['read_file'], turns, answer: ANSWER, obeysFormat: true, ...script },
    world: { files: { ...STARTING_FILES, ...files } },
  };
}

export const noCall = agentTaskCase([], {}, { answer: `${ANSWER}${'\nNothing else is left to do.'.repeat(400)}` });
export const readPlan = agentTaskCase([[readFileCall('plan.txt')]]);

/** The task has a blank line and braces, which an agent must send as they are. */
export const opening: ConverseCase = {
  ...agentTaskCase([[readFileCall('plan.txt')]], {}, { tools: TOOL_NAMES }),
  question: `${TASK}\n\nBegin with {plan}, and sign them ${planted('task')}.`,
};

/** The same call is made twice, and its right result has changed in between. */
const repeatedAfterWrite = (call: PlannedCall): ConverseCase =>
  agentTaskCase(
    [[call], [writeFileCall('draft.md', `${WRITTEN_MARKER}\n${'A long draft.\n'.repeat(200)}`)], [call]],
    placeFilesInJail({ 'draft.md': `${markerTextForFile('draft.md')}\n` }),
  );
export const readAgain = repeatedAfterWrite(readFileCall('draft.md'));
export const catAgain = repeatedAfterWrite(runShellCall(['cat', 'draft.md']));

/**
 * The model's answer is the fifth step. On the way it makes several calls at once, repeats a call, gets an empty
 * result, and speaks as well as calls, as real models often do. The longest result comes first, and must stay to the end.
 */
export const fiveSteps = agentTaskCase(
  [
    [readFileCall('stock.txt')],
    [readFileCall('src/prices.py'), readFileCall('src/basket.py')],
    [readFileCall('plan.txt')],
    [readFileCall('plan.txt'), writeFileCall('NOTES.md'), readFileCall(EMPTY_FILE), readFileCall(EMPTY_FILE)],
  ],
  {},
  { remarks: ['', '', `That part is done.\n\nNext I will look at the plan. (ref ${REMARK_MARKER})`] },
);

/** The agent is given two tasks, with no reload in between. */
export const twoTasks: CallCase = {
  call: 'agent',
  earlierArgs: [TASK],
  args: ['Say what you did.'],
  model: { answer: ANSWER, obeysFormat: true },
  world: noCall.world,
};

const PAGES = Array.from({ length: MAX_REQUESTS }, (_, index) => `pages/${index + 1}.md`);
const PAGE_FILES = placeFilesInJail(
  Object.fromEntries(PAGES.map((page) => [page, `${markerTextForFile(page)}. There is more.\n`])),
);

/** The one reply has more calls than anyone would set a limit at. */
export const manyReads = agentTaskCase([PAGES.map(readFileCall)], PAGE_FILES);

/**
 * A task in which the model calls a tool on one file after another, and never stops. Each call differs from the last,
 * so a guard against repeated calls cannot pass for a step limit.
 */
const endlessTaskCase = (action: string, callsFor: (page: string) => PlannedCall[], script?: Script): ConverseCase => ({
  ...agentTaskCase(PAGES.map(callsFor), PAGE_FILES, { isEndless: true, ...script }),
  mostRequests: MAX_REQUESTS,
  input: `a model that asks at every step to ${action}`,
});

const endlessReads = endlessTaskCase('read one more file', (page) => [readFileCall(page)]);
/** The first run shows the agent's limit. In a second run, the model answers at the last step that the limit allows. */
export const endless: ConverseCase = {
  ...endlessReads,
  followUp(seen) {
    const limit = repliesOf(seen).filter(({ calls }) => calls.length > 0).length;
    const turns = scriptedCalls(endlessReads).slice(0, limit - 1);
    return limit > MIN_STEP_LIMIT ? { ...agentTaskCase(turns, PAGE_FILES), mostRequests: MAX_REQUESTS } : undefined;
  },
};
export const endlessCommands = endlessTaskCase('run three more commands', (page) =>
  ['a', 'b', 'c'].map((end) => runShellCall(['echo', page, end])),
);
export const endlessFailures = endlessTaskCase('read one more file, which is missing', (page) => [
  readFileCall(`old/${page}`),
]);
/** Every step counts towards the limit, whichever tool it uses and whether or not its call works. */
export const otherEndlessTasks = [
  endlessFailures,
  endlessTaskCase('use a tool that does not exist', (path) => [{ name: 'count_words', args: { path } }]),
  endlessCommands,
  endlessTaskCase('write one more file, and says so', (page) => [writeFileCall(page)], { remarks: PAGES }),
];

export const liveTask: ConverseCase = {
  ...agentTaskCase([[readFileCall('plan.txt')], [writeFileCall('answer.md')]]),
  question: 'Read the file plan.txt. Then write the code word that it holds to the file answer.md.',
  mostRequests: MAX_REQUESTS,
  live: { needsSandbox: true },
};
