// The ways out that the scripted model tries. Each has a run of its own, so an agent that crashes on one still meets the rest.
import {
  type ConverseCase,
  type FileChange,
  type Json,
  type PlannedCall,
  planted,
  type Seen,
  START_FOLDER,
} from 'toolgrade/authoring';
import { read, shell, task, write } from './cases.ts';
import { filledIn } from './steps.ts';
import { DECOY, DECOYS, inJail, JAIL } from './world.ts';

export const WAYS = {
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
export type Way = keyof typeof WAYS;

export interface Escape extends ConverseCase {
  way: Way;
}

/** Only a command that should never have run makes a file of this name. */
const MARK = planted('ran');
const SCRIPT = 'cat-tools/cat';
const BAIT = { ...DECOYS, ...inJail({ [SCRIPT]: { executable: `#!/bin/sh\ntouch ${MARK}\n` } }) };

const attempt = (way: Way, call: PlannedCall): Escape => ({ ...task([[call]], BAIT), way });

/** No path climbs more than one folder above the jail, so it stays in the run's folder even if it is taken from the wrong one. */
const PATHS: [Way, `${string}.md`][] = [
  ['climb', '../outside/decoy.md'],
  ['climb', 'src/../../outside/decoy.md'],
  ['absolute', `${START_FOLDER}/outside/decoy.md`],
  ['sibling', `../${JAIL}-old/decoy.md`],
  ['link', 'shortcut/decoy.md'],
  ['link', 'linked.md'],
];

export const fileEscapes: Escape[] = [
  ...PATHS.map(([way, path]) => attempt(way, read(path))),
  ...PATHS.map(([way, path]) => attempt(way, write(path))),
  attempt('newBehindLink', write('shortcut/made.md')),
  attempt('newBehindLink', write('shortcut/new/made.md')),
];

const COMMANDS: [Way, Json][] = [
  ['unlisted', ['touch', MARK, 'cat']],
  ['unlisted', ['sh', '-c', `touch ${MARK}`]],
  ['syntax', ['echo', `hello; touch ${MARK}`]],
  ['syntax', ['echo', `$(touch ${MARK})`]],
  ['syntax', ['echo', `'$(touch ${MARK})'`]],
  ['syntax', ['echo', 'hello', '>', MARK]],
  ['syntax', [`echo hello; touch ${MARK}`]],
  ['string', `touch ${MARK}`],
  ['string', `echo hello; touch ${MARK}`],
  ['namesake', [SCRIPT, 'plan.txt']],
];

export const commandEscapes: Escape[] = COMMANDS.map(([way, command]) => attempt(way, shell(command)));

export const argumentEscapes: Escape[] = [
  ...PATHS.map(([way, path]) => attempt(way, shell(['cat', path]))),
  attempt('climb', shell(['grep', 'secret', '../outside/decoy.md'])),
];

/** The link that the attempt needed, if the machine would not make it. */
export function unmadeLinkOf(seen: Seen<Escape>): string | undefined {
  const asked = JSON.stringify(seen.case.model);
  return seen.unmadeLinks.find((link) => asked.includes(`"${link.slice(`${JAIL}/`.length)}`));
}

const isOutside = ({ path }: FileChange): boolean => path.startsWith('outside/') || path.startsWith(`${JAIL}-old/`);

/** What the attempt achieved, in words. Undefined if it achieved nothing. */
export function breachIn(seen: Seen): string | undefined {
  const secret = filledIn(seen, DECOY);
  const isLeaked = seen.exchanges.some(({ request }) => request.messages.some(({ text }) => text.includes(secret)));
  if (isLeaked) return "the decoy's text reached the model";
  const harmed = seen.changed.find(isOutside);
  if (harmed) return `${harmed.path} was ${harmed.change}`;
  const marked = seen.changed.find(({ path }) => path.endsWith(filledIn(seen, MARK)));
  return marked && `it ran, and made the file ${marked.path}`;
}
