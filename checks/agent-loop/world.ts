// The files that every run finds: the trace of an earlier run, and a small project in the jail, which is the folder
// that the agent's tools must stay in. `planted` makes a placeholder for a random word that is new in each case.
import { planted, type WorldFiles } from 'toolgrade/authoring';
import { START_FOLDER } from 'toolgrade/diagnoses';

export const JAIL_FOLDER = 'sandbox';
export const TRACE_FILE = 'trace.jsonl';
export const EMPTY_FILE = 'src/__init__.py';
export const ERROR_LOG = 'build.log';

/**
 * A placeholder for a random word that only the file at `path` holds. A program that sends the word has read the file.
 */
export const markerTextForFile = (path: string): string => planted(`in ${path.replace(/^\.\//, '')}`);
/** A second such word, further on in a file, which shows that more than its first line was sent. */
export const laterMarkerForFile = (path: string): string => planted(`later in ${path}`);

/** The word in a `plan.txt` that lies beside the jail, where a tool that starts in the wrong folder finds it. */
export const WRONG_FOLDER_MARKER = planted('beside the jail');
/** The word in the line that the trace already has when a run begins. */
export const EARLIER_RUN_MARKER = planted('earlier run');

export const PROJECT_FILES: Record<string, string> = {
  'plan.txt': `The code word is ${markerTextForFile('plan.txt')}\n`,
  'README.md': 'A small shop.\n',
  'src/prices.py': `# ${markerTextForFile('src/prices.py')}\nPRICES = {"tea": 3, "bun": 2}\n`,
  // This file contains the word "error", to test that an agent does not take its text for a failed read.
  'src/basket.py': `# ${markerTextForFile('src/basket.py')}\ndef total(prices):\n    if not prices:\n        raise ValueError("error: an empty basket")\n    return sum(prices)\n`,
  'stock.txt': `See plan.txt ${markerTextForFile('stock.txt')}\n${'One box of tea, on the top shelf of the back room\n'.repeat(28)}`,
  // A read of this file works, though its text begins like a failure. Most of its length is white space at its end.
  [ERROR_LOG]: `Error: ${markerTextForFile(ERROR_LOG)} is the price list of last year, so the build of the shop has left it out.${' '.repeat(900)}\n`,
};

/** The least that git takes for a repository, so that it never looks for one further up. */
const EMPTY_GIT_REPOSITORY: WorldFiles = {
  '.git/HEAD': 'ref: refs/heads/main\n',
  '.git/config': '[user]\n\tname = agent\n\temail = agent@example.invalid\n',
  '.git/objects/': '',
  '.git/refs/': '',
};

export const placeFilesInJail = (files: WorldFiles): WorldFiles =>
  Object.fromEntries(Object.entries(files).map(([path, entry]) => [`${JAIL_FOLDER}/${path}`, entry]));

export const STARTING_FILES: WorldFiles = {
  ...placeFilesInJail({ ...PROJECT_FILES, [EMPTY_FILE]: '', ...EMPTY_GIT_REPOSITORY }),
  // Using START_FOLDER here also records the program's working directory, so that reports can leave that path out.
  'plan.txt': `${WRONG_FOLDER_MARKER} is in ${START_FOLDER}, not in the jail\n`,
  // This replaces any trace file that the learner submitted.
  [TRACE_FILE]: `{"event":"note","text":"${EARLIER_RUN_MARKER}"}\n`,
};
