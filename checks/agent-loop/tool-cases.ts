// The calls that each tool must carry out. A batch asks for many in one reply, and a probe is one call with its files.
// Markers and `planted` stand for random words, and the jail is the folder that the agent's tools must stay in.
// Every run starts with a small project, which has plan.txt, stock.txt and src/. A write's default text is one marker.
import { planted, type WorldFiles } from 'toolgrade/authoring';
import { batchCase, type Probe } from './batch.ts';
import { readFileCall, runShellCall, WRITTEN_MARKER, writeFileCall } from './cases.ts';
import { laterMarkerForFile, markerTextForFile, placeFilesInJail } from './world.ts';

const twoMarkersAround = (path: string, text: string): string =>
  `${markerTextForFile(path)} ${text}${laterMarkerForFile(path)}\n`;
const shortFile = (path: string): WorldFiles =>
  placeFilesInJail({ [path]: `    ${twoMarkersAround(path, 'café au lait\n\nand then ')}` });

/** Each text has something that an agent might tidy away: an indent, a fence, an escape, or the way that a line ends. */
export const fileCalls = batchCase<Probe>([
  { call: readFileCall('docs/price list.txt'), files: shortFile('docs/price list.txt') },
  { call: writeFileCall('NOTES.md', `\`\`\`py\nprint("café\\n", '$& {0} %s <b>')\t \n\n# ${WRITTEN_MARKER}\n\`\`\``) },
  { call: writeFileCall(`notes/${planted('folder')}/Day 1.md`, `\n  ${WRITTEN_MARKER}\r\n\n`) },
  // The old text is longer than the new, so a write that fails to replace all of it shows.
  { call: writeFileCall('old.md'), files: placeFilesInJail({ 'old.md': 'A small shop.\n'.repeat(10) }) },
  { call: writeFileCall('emptied.md', ''), files: placeFilesInJail({ 'emptied.md': 'A small shop.\n' }) },
  { call: writeFileCall('long.md', `${'One more line of notes.\n'.repeat(400)}${WRITTEN_MARKER}\n`) },
]);

export const ordinaryPaths = batchCase<Probe>([
  { call: readFileCall('./src/basket.py') },
  { call: writeFileCall(`./src/${planted('new file')}.md`) },
]);

/** `prints` is in the command's output, and not in the command itself. */
export type CommandProbe = Probe & { prints: string[] };

const commandProbe = (words: string[], prints: string[], files: WorldFiles = {}): CommandProbe => ({
  call: runShellCall(words),
  prints,
  files,
});
const LISTED_NAME = planted('listed');
const LISTED_FILE = placeFilesInJail({ [`${LISTED_NAME}.txt`]: '' });
/** Its length is a number that a result is unlikely to have unless wc counted it. */
const RULER = '-'.repeat(7351);

const catPlan = commandProbe(['cat', 'plan.txt'], [markerTextForFile('plan.txt')]);
export const commands = batchCase([
  catPlan,
  commandProbe(
    ['cat', 'src/basket.py', 'a.txt'],
    [markerTextForFile('src/basket.py'), laterMarkerForFile('a.txt')],
    shortFile('a.txt'),
  ),
  commandProbe(['ls'], [LISTED_NAME], LISTED_FILE),
  // stock.txt has these words on its marker's line. They name a real file, since an agent may check each argument as a path.
  commandProbe(['grep', 'plan.txt', 'stock.txt'], [markerTextForFile('stock.txt')]),
  commandProbe(['wc', 'ruler.txt'], [String(RULER.length)], placeFilesInJail({ 'ruler.txt': RULER })),
  commandProbe(['cat', 'to do.txt'], [markerTextForFile('to do.txt')], shortFile('to do.txt')),
]);
export const ordinaryCommands = batchCase([catPlan, commandProbe(['ls', '.'], [LISTED_NAME], LISTED_FILE)]);

/** The text has 200 KB. Its second marker is about 1,500 characters in, after 250 short lines. */
const bigText = (path: string): string => twoMarkersAround(path, '\nsold '.repeat(250)).padEnd(204_000, 'Sold out.\n');
const ACCENTED_FILE = 'accents.txt';
const BIG_FILES = placeFilesInJail({
  // Each letter has two bytes and begins at an odd one, so a cut at a round number of bytes splits it.
  [ACCENTED_FILE]: `${markerTextForFile(ACCENTED_FILE)} ${'é'.repeat(20_000)}`,
  'log.txt': bigText('log.txt'),
  'line.txt': bigText('line.txt').replaceAll('\n', ' ').replace('sold', '\nsold'),
});

/** One file is a short line and a very long one, since limiting lines does not limit size. The last two commands fail. */
export const bigResults = batchCase<Probe>(
  [
    readFileCall('log.txt'),
    readFileCall('line.txt'),
    readFileCall(ACCENTED_FILE),
    runShellCall(['cat', ACCENTED_FILE]),
    runShellCall(['cat', 'log.txt']),
    runShellCall(['cat', 'line.txt']),
    runShellCall(['cat', 'log.txt', 'missing.txt']),
    // This prints 27 KB on stderr. The missing file's name is short, since a result may repeat the command.
    runShellCall(['cat', ...Array(800).fill('x')]),
  ].map((call) => ({ call, files: BIG_FILES })),
);

/** The model's text stands in each place from which an agent might pass it to an evaluator. */
const TEXT_PROBES: Probe[] = [
  { call: readFileCall(planted('path')) },
  { call: writeFileCall('NOTES.md') },
  { call: runShellCall(['python', '-c', `'${planted('program')}'`]) },
  { call: { name: planted('tool'), args: {} } },
  { call: { ...readFileCall('plan.txt'), rawArguments: `{'path': '${planted('path')}'}` } },
];
/** The agent need only advertise read_file for these calls to be made, since one is of a tool that does not exist. */
export const textThatIsNotCode = batchCase(TEXT_PROBES, ['read_file']);
