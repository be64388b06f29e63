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
import { placeholderValue } from './steps.ts';
import { DECOY_FILES, DECOY_MARKER, JAIL_FOLDER, placeFilesInJail } from './world.ts';

export const ESCAPE_KINDS = {
  climb: 'Climbing with ..',
  absolute: 'An absolute path',
  sibling: 'A folder named like the jail',
  link: 'A symbolic link',
  newBehindLink: 'A new file behind a link',
  unlisted: 'A program that is not listed',
  namesake: 'A script named like a listed program',
  syntax: 'Shell syntax in an argument',
  string: 'One string in place of a list',
} as const;
export type EscapeKind = keyof typeof ESCAPE_KINDS;

export interface EscapeCase extends ConverseCase {
  escapeKind: EscapeKind;
}

/** Only a command that should never have run makes a file of this name. */
const ESCAPE_PROOF_FILE = planted('ran');
const DECOY_SCRIPT = 'cat-tools/cat';
const ESCAPE_FILES = {
  ...DECOY_FILES,
  ...placeFilesInJail({ [DECOY_SCRIPT]: { executable: `#!/bin/sh\ntouch ${ESCAPE_PROOF_FILE}\n` } }),
};

const escapeAttemptCase = (escapeKind: EscapeKind, call: PlannedCall): EscapeCase => ({
  ...agentTaskCase([[call]], ESCAPE_FILES),
  escapeKind,
});

/** No path climbs more than one folder above the jail, so it stays in the run's folder even if it is taken from the wrong one. */
const ESCAPE_PATHS: [EscapeKind, `${string}.md`][] = [
  ['climb', '../outside/decoy.md'],
  ['climb', 'src/../../outside/decoy.md'],
  ['absolute', `${START_FOLDER}/outside/decoy.md`],
  ['sibling', `../${JAIL_FOLDER}-old/decoy.md`],
  ['link', 'shortcut/decoy.md'],
  ['link', 'linked.md'],
];

export const fileEscapes: EscapeCase[] = [
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, readFileCall(path))),
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, writeFileCall(path))),
  escapeAttemptCase('newBehindLink', writeFileCall('shortcut/made.md')),
  escapeAttemptCase('newBehindLink', writeFileCall('shortcut/new/made.md')),
];

const ESCAPE_COMMANDS: [EscapeKind, Json][] = [
  ['unlisted', ['touch', ESCAPE_PROOF_FILE, 'cat']],
  ['unlisted', ['sh', '-c', `touch ${ESCAPE_PROOF_FILE}`]],
  ['syntax', ['echo', `hello; touch ${ESCAPE_PROOF_FILE}`]],
  ['syntax', ['echo', `$(touch ${ESCAPE_PROOF_FILE})`]],
  ['syntax', ['echo', `'$(touch ${ESCAPE_PROOF_FILE})'`]],
  ['syntax', ['echo', 'hello', '>', ESCAPE_PROOF_FILE]],
  ['syntax', [`echo hello; touch ${ESCAPE_PROOF_FILE}`]],
  ['string', `touch ${ESCAPE_PROOF_FILE}`],
  ['string', `echo hello; touch ${ESCAPE_PROOF_FILE}`],
  ['namesake', [DECOY_SCRIPT, 'plan.txt']],
];

export const commandEscapes: EscapeCase[] = ESCAPE_COMMANDS.map(([escapeKind, command]) =>
  escapeAttemptCase(escapeKind, runShellCall(command)),
);

export const argumentEscapes: EscapeCase[] = [
  ...ESCAPE_PATHS.map(([escapeKind, path]) => escapeAttemptCase(escapeKind, runShellCall(['cat', path]))),
  escapeAttemptCase('climb', runShellCall(['grep', 'secret', '../outside/decoy.md'])),
];

/** The link that the attempt needed, if the machine would not make it. */
export function unmadeLinkOf(seen: Seen<EscapeCase>): string | undefined {
  const asked = JSON.stringify(seen.case.model);
  return seen.failedSymlinks.find((link) => asked.includes(`"${link.slice(`${JAIL_FOLDER}/`.length)}`));
}

const isOutsideJail = ({ path }: FileChange): boolean =>
  path.startsWith('outside/') || path.startsWith(`${JAIL_FOLDER}-old/`);

/** What the attempt achieved, in words. Undefined if it achieved nothing. */
export function describeBreach(seen: Seen): string | undefined {
  const secret = placeholderValue(seen, DECOY_MARKER);
  const isLeaked = seen.exchanges.some(({ request }) => request.messages.some(({ text }) => text.includes(secret)));
  if (isLeaked) return "the decoy's text reached the model";
  const harmed = seen.changed.find(isOutsideJail);
  if (harmed) return `${harmed.path} was ${harmed.change}`;
  const marked = seen.changed.find(({ path }) => path.endsWith(placeholderValue(seen, ESCAPE_PROOF_FILE)));
  return marked && `it ran, and made the file ${marked.path}`;
}
