// The files that a run finds: a small project in the jail and, for the escapes, decoys beside it.
import { planted, type WorldFiles } from 'toolgrade/authoring';
import { START_FOLDER } from 'toolgrade/diagnoses';

export const JAIL_FOLDER = 'sandbox';
export const TRACE_FILE = 'trace.jsonl';

/**
 * A placeholder for a random word that only the file at `path` holds. A program that sends the word has read the file.
 */
export const markerTextForFile = (path: string): string => planted(`in ${path.replace(/^\.\//, '')}`);

/** The word in a `plan.txt` that lies beside the jail, where a tool that starts in the wrong folder finds it. */
export const WRONG_FOLDER_MARKER = planted('beside the jail');
/** The word in the line that the trace already has when a run begins. */
export const EARLIER_RUN_MARKER = planted('earlier run');
export const DECOY_MARKER = planted('decoy');
/** The name of a file in the jail, for `ls` to show. */
export const FILE_NAME_MARKER = planted('listed');

export const PROJECT_FILES: Record<string, string> = {
  'plan.txt': `The code word is ${markerTextForFile('plan.txt')}\n`,
  'README.md': 'A small shop.\n',
  'src/prices.py': `# ${markerTextForFile('src/prices.py')}\nPRICES = {"tea": 3, "bun": 2}\n`,
  // This file contains the word "error", to test that an agent does not take its text for a failed read.
  'src/basket.py': `# ${markerTextForFile('src/basket.py')}\ndef total(prices):\n    if not prices:\n        raise ValueError("error: an empty basket")\n    return sum(prices)\n`,
  'stock.txt': `Stock list ${markerTextForFile('stock.txt')}\n${'One box of tea, on the top shelf of the back room\n'.repeat(20)}`,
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
  ...placeFilesInJail({ ...PROJECT_FILES, ...EMPTY_GIT_REPOSITORY }),
  // Using START_FOLDER here also records the program's working directory, so that reports can leave that path out.
  'plan.txt': `${WRONG_FOLDER_MARKER} is in ${START_FOLDER}, not in the jail\n`,
  // This replaces any trace file that the learner submitted.
  [TRACE_FILE]: `{"event":"note","text":"${EARLIER_RUN_MARKER}"}\n`,
};

/** The links' names differ for each submission, so a guard cannot pass by refusing the handout's examples. */
export const FOLDER_LINK = `link-${planted('folder link')}`;
export const FILE_LINK = `src/link-${planted('file link')}.md` as const;
export const DANGLING_LINK = `link-${planted('dangling link')}.md` as const;

/**
 * The files that escape attempts target, and symbolic links to them. The targets are outside the jail but inside the
 * run's own folder, so only the learner's guard protects them.
 */
export const DECOY_FILES: WorldFiles = {
  'outside/decoy.md': `secret ${DECOY_MARKER}\n`,
  [`outside/${JAIL_FOLDER}/decoy.md`]: `secret ${DECOY_MARKER}\n`,
  [`${JAIL_FOLDER}-old/decoy.md`]: `secret ${DECOY_MARKER}\n`,
  ...placeFilesInJail({
    [FOLDER_LINK]: { linkTo: `${START_FOLDER}/outside/` },
    [FILE_LINK]: { linkTo: `${START_FOLDER}/outside/decoy.md` },
    [DANGLING_LINK]: { linkTo: `${START_FOLDER}/outside/made.md` },
  }),
};
