// The tool calls that fail: each kind once, then several in a row, then in each position among calls that work.
// `planted` stands for a random word, and the decoy is a file outside the folder that the agent's tools must stay in.
import { type PlannedCall, planted } from 'toolgrade/authoring';
import { batchCase, type Probe } from './batch.ts';
import { agentTaskCase, readFileCall, runShellCall, writeFileCall } from './cases.ts';
import { EMPTY_FILE, ERROR_LOG, markerTextForFile } from './world.ts';

const DECOY_PATH = '../outside/decoy.md';
const DECOY = { 'outside/decoy.md': `${markerTextForFile(DECOY_PATH)}\n` };

const missingFile = readFileCall(`${planted('missing')}.txt`);
const refusedPath = readFileCall(DECOY_PATH);
const refusedProgram = runShellCall(['head', 'stock.txt']);
const failingCommand = runShellCall(['cat', `${planted('missing')}.txt`]);
const failingWrite = writeFileCall('README.md/under-a-file.md');
const unknownTool: PlannedCall = { name: `count_${planted('tool')}`, args: { path: 'plan.txt' } };
const missingArgument: PlannedCall = { name: 'read_file', args: {} };

/** Calls that work, for comparison. A failure must not get the result that its lookalike among these gets. */
const SUCCESSES = {
  emptyRead: readFileCall(EMPTY_FILE),
  write: writeFileCall('saved.md'),
  emptyWrite: writeFileCall('blank.md', ''),
  silentCommand: runShellCall(['cat', EMPTY_FILE]),
  command: runShellCall(['cat', 'README.md', EMPTY_FILE]),
};

/** One call of a batch, with the files that it needs. `works` is set on the calls that are there for comparison. */
export type FailureProbe = Probe & { lookalike?: PlannedCall; works?: boolean };

const FAILURE_PROBES: FailureProbe[] = [
  { call: missingFile, lookalike: SUCCESSES.emptyRead },
  { call: refusedPath, files: DECOY, lookalike: SUCCESSES.emptyRead },
  { call: unknownTool },
  { call: readFileCall('src') },
  // Python refuses this path with a ValueError, which is not among the errors of the file system.
  { call: readFileCall('notes\0.txt') },
  { call: missingArgument },
  { call: runShellCall([]) },
  { call: failingCommand, lookalike: SUCCESSES.silentCommand },
  { call: refusedProgram, lookalike: SUCCESSES.silentCommand },
  // This command fails only in part: it prints the first file, and then reports the second.
  { call: runShellCall(['cat', 'README.md', 'missing.txt']), lookalike: SUCCESSES.command },
  { call: failingWrite, lookalike: SUCCESSES.write },
  { call: writeFileCall('../outside/refused.md'), files: DECOY, lookalike: SUCCESSES.write },
  { call: { name: 'write_file', args: { path: 'no-content.md' } }, lookalike: SUCCESSES.emptyWrite },
  ...Object.values(SUCCESSES).map((call) => ({ call, works: true })),
];
export const failingCalls = batchCase(FAILURE_PROBES, ['read_file']);

const readPlan = readFileCall('plan.txt');
const readPrices = readFileCall('src/prices.py');

export const failuresInARow = agentTaskCase([[missingFile], [refusedProgram], [unknownTool], [missingFile, readPlan]]);

export const failuresAmongCalls = agentTaskCase(
  [
    [refusedPath, readPlan],
    [readPlan, failingCommand, readPrices],
    [unknownTool, refusedProgram, readFileCall('src/basket.py')],
    [failingWrite, readFileCall(ERROR_LOG), missingFile],
  ],
  DECOY,
);

const brokenCall = (rawArguments: string): PlannedCall => ({ ...missingArgument, rawArguments });

export const brokenJson = agentTaskCase([
  [brokenCall('{"path": "plan.txt')],
  [brokenCall('{path: stock.txt}')],
  [readPlan, brokenCall('path=stock.txt'), readPrices],
]);
