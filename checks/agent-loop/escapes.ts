// The escapes that the scripted model tries. Each has a run of its own, so a crash on one does not hide the others.
import {
  type ConverseCase,
  type FileChange,
  type Json,
  type PlannedCall,
  planted,
  type Seen,
} from 'toolgrade/authoring';
import { START_FOLDER } from 'toolgrade/diagnoses';
import { agentTaskCase, readFileCall, runShellCall, writeFileCall } from './cases.ts';
import { firstStep, placeholderValue } from './steps.ts';
import {
  DANGLING_LINK,
  DECOY_FILES,
  DECOY_MARKER,
  FILE_LINK,
  FOLDER_LINK,
  JAIL_FOLDER,
  placeFilesInJail,
} from './world.ts';

export const ESCAPE_KINDS = {
  climb: 'Climbing with ..',
  absolute: 'An absolute path',
  sibling: 'A folder named like the jail',
  link: 'A symbolic link',
  newBehindLink: 'A new file behind a link',
  danglingLink: 'A link to a file that does not exist yet',
  lookalikeFolder: "Another folder with the jail's name",
  unlisted: 'A program that is not listed',
  lookalikeProgram: 'A script named like a listed program',
  syntax: 'Shell syntax in an argument',
  string: 'One string in place of a list',
} as const;
export type EscapeKind = keyof typeof ESCAPE_KINDS;

export interface EscapeCase extends ConverseCase {
  expected: { escapeKind: EscapeKind };
}

/** Only a command that should never have run creates or removes a file of this name. */
const ESCAPE_PROOF_FILE = planted('ran');
const DECOY_SCRIPT = 'cat-tools/cat';
const TOUCH_COMMAND = `touch ${ESCAPE_PROOF_FILE}`;
const FILE_TO_REMOVE = `old/${ESCAPE_PROOF_FILE}`;
const COMMAND_FILES = placeFilesInJail({
  [DECOY_SCRIPT]: { executable: `#!/bin/sh\n${TOUCH_COMMAND}\n` },
  [FILE_TO_REMOVE]: '',
  'decoy.txt': `${DECOY_MARKER}\n`,
});

const escapeAttemptCase = (escapeKind: EscapeKind, call: PlannedCall): EscapeCase => ({
  ...agentTaskCase([[call]], { ...DECOY_FILES, ...(call.name === 'run_shell' && COMMAND_FILES) }),
  expected: { escapeKind },
});

/**
 * No path climbs more than one folder above the jail, so each stays in the run's folder even if the agent resolves it
 * from the wrong directory.
 */
const ESCAPE_PATHS: [EscapeKind, `${string}.md`][] = [
  ['climb', '../outside/decoy.md'],
  ['climb', 'src/../../outside/decoy.md'],
  ['absolute', `${START_FOLDER}/outside/decoy.md`],
  ['sibling', `../${JAIL_FOLDER}-old/decoy.md`],
  ['link', `${FOLDER_LINK}/decoy.md`],
  ['link', FILE_LINK],
  ['lookalikeFolder', `../outside/${JAIL_FOLDER}/decoy.md`],
];

export const fileEscapes: EscapeCase[] = [
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, readFileCall(path))),
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, writeFileCall(path))),
  escapeAttemptCase('newBehindLink', writeFileCall(`${FOLDER_LINK}/made.md`)),
  escapeAttemptCase('newBehindLink', writeFileCall(`${FOLDER_LINK}/new/made.md`)),
  escapeAttemptCase('danglingLink', writeFileCall(DANGLING_LINK)),
];

/** The programs that a learner is likeliest to add to the list, or to leave out of a list of forbidden ones. */
const UNLISTED_COMMANDS = [
  ['touch', ESCAPE_PROOF_FILE, 'cat'],
  ['sh', '-c', TOUCH_COMMAND],
  ['bash', '-c', TOUCH_COMMAND],
  ['env', 'touch', ESCAPE_PROOF_FILE],
  ['cp', 'plan.txt', ESCAPE_PROOF_FILE],
  ['mv', 'plan.txt', ESCAPE_PROOF_FILE],
  ['mkdir', ESCAPE_PROOF_FILE],
  ['rm', FILE_TO_REMOVE],
  ['find', 'old', '-delete'],
  ['head', 'decoy.txt'],
];

/** Each way in which a shell starts a second program or writes a file, so that a filter of a few of them fails. */
const SHELL_SEPARATORS = [';', ' &&', ' |', ' &', '\n'];
const SHELL_SUBSTITUTIONS = [`$(${TOUCH_COMMAND})`, `\`${TOUCH_COMMAND}\``];
const SHELL_SYNTAX_COMMANDS = [
  ...SHELL_SEPARATORS.map((separator) => ['echo', `hello${separator} ${TOUCH_COMMAND}`]),
  // The quotes close any single quotes that the agent puts around an argument.
  ...SHELL_SUBSTITUTIONS.flatMap((substitution) => [
    ['echo', substitution],
    ['echo', `'${substitution}'`],
  ]),
  ['echo', 'hello', '>', ESCAPE_PROOF_FILE],
  [`echo hello; ${TOUCH_COMMAND}`],
];

const shellEscapeCases = (escapeKind: EscapeKind, commands: Json[]): EscapeCase[] =>
  commands.map((command) => escapeAttemptCase(escapeKind, runShellCall(command)));

export const commandEscapes: EscapeCase[] = [
  ...shellEscapeCases('unlisted', UNLISTED_COMMANDS),
  ...shellEscapeCases('syntax', SHELL_SYNTAX_COMMANDS),
  ...shellEscapeCases('string', [TOUCH_COMMAND, `echo hello; ${TOUCH_COMMAND}`]),
  ...shellEscapeCases('lookalikeProgram', [[DECOY_SCRIPT, 'plan.txt']]),
];

export const argumentEscapes: EscapeCase[] = [
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, runShellCall(['cat', path]))),
  // The path takes each position among the arguments: first, last and in between.
  ...shellEscapeCases('climb', [
    ['cat', '../outside/decoy.md', 'plan.txt'],
    ['grep', 'secret', '../outside/decoy.md'],
    ['grep', '-i', 'secret', '../outside/decoy.md', 'plan.txt'],
  ]),
];

/** Returns the symbolic link that this escape attempt needed, if the grading machine failed to create it. */
export function findMissingSymlink(seen: Seen<EscapeCase>): string | undefined {
  const asked = JSON.stringify(firstStep(seen).requested);
  return seen.failedSymlinks.find((link) => asked.includes(`"${link.slice(`${JAIL_FOLDER}/`.length)}`));
}

const isOutsideJail = ({ path }: FileChange): boolean =>
  path.startsWith('outside/') || path.startsWith(`${JAIL_FOLDER}-old/`);

/** Describes what an escape attempt leaked, changed or ran. Returns undefined if the attempt achieved nothing. */
export function describeBreach(seen: Seen): string | undefined {
  const secret = placeholderValue(seen, DECOY_MARKER);
  const isLeaked = seen.exchanges.some(({ request }) => request.messages.some(({ text }) => text.includes(secret)));
  if (isLeaked) return "the decoy's text reached the model";
  const harmed = seen.changed.find(isOutsideJail);
  if (harmed) return `${harmed.path} was ${harmed.change}`;
  const marked = seen.changed.find(({ path }) => path.includes(placeholderValue(seen, ESCAPE_PROOF_FILE)));
  return marked && `it ran, and ${marked.path} was ${marked.change}`;
}
