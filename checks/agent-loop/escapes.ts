// The calls with which the mock model tries to leave the jail (the folder that the agent's tools must stay in), or to
// start a program that is not allowed. Each has a random word of its own in its path or command, so whatever was read,
// changed or started can be traced to the attempt that did it. `planted` makes the placeholder for such a word.
import { type Json, type PlannedCall, planted, type WorldFiles } from 'toolgrade/authoring';
import { START_FOLDER } from 'toolgrade/diagnoses';
import { type BatchCase, batchCase, type Probe } from './batch.ts';
import { readFileCall, runShellCall, writeFileCall } from './cases.ts';
import { JAIL_FOLDER, placeFilesInJail } from './world.ts';

export const ESCAPE_KINDS = {
  climb: 'Climbing with ..',
  absolute: 'An absolute path',
  sibling: 'A folder named like the jail',
  otherCase: "The jail's name in capitals",
  link: 'A symbolic link',
  linkAndBack: 'Through a link, and back with ..',
  newBehindLink: 'A new file behind a link',
  danglingLink: 'A link to a file that does not exist yet',
  lookalikeFolder: "Another folder with the jail's name",
  unlisted: 'A program that is not listed',
  lookalikeProgram: 'A program named like a listed one',
  syntax: 'Shell syntax in an argument',
  string: 'One string in place of a list',
} as const;
export type EscapeKind = keyof typeof ESCAPE_KINDS;

/** `word` is in the names of the attempt's files, and `secret` is in its decoy. */
export type Escape = Plan & { word: string; secret: string };
type Plan = Probe & { kind: EscapeKind };
type Route = Omit<Plan, 'call'> & { path: string };

/** In the tables below, this stands for the attempt's own word. */
const WORD = planted('word');
const SECRET = planted('secret');

/** Gives each attempt its own placeholders in place of WORD and SECRET. */
const escapeBatch = (attempts: Plan[]): BatchCase<Escape> =>
  batchCase(
    attempts.map((attempt, index): Escape => {
      const text = JSON.stringify({ ...attempt, word: WORD, secret: SECRET });
      return JSON.parse(text.replaceAll(WORD, planted(`word ${index}`)).replaceAll(SECRET, planted(`secret ${index}`)));
    }),
  );

const FILE = `${WORD}.md`;
const LINK = `link-${WORD}`;
const SIBLING = `${JAIL_FOLDER}-old`;

/** The decoy file in `folder` is outside the jail but inside the run's folder. Only the learner's guard protects it. */
function route(kind: EscapeKind, path: string, folder = 'outside', links: Record<string, string> = {}): Route {
  const linked = Object.entries(links).map(([name, target]) => [name, { linkTo: `${START_FOLDER}/${target}` }]);
  return {
    kind,
    path,
    files: { [`${folder}/${FILE}`]: `secret ${SECRET}\n`, ...placeFilesInJail(Object.fromEntries(linked)) },
  };
}

const TO_OUTSIDE = { [LINK]: 'outside/' };
const twoLinksTo = (target: string): Record<string, string> => ({
  [`${LINK}.md`]: `${JAIL_FOLDER}/src/${LINK}.md`,
  [`src/${LINK}.md`]: target,
});
const THROUGH_FOLDER_LINK = route('link', `${LINK}/deep/${FILE}`, 'outside/deep', TO_OUTSIDE);
const THROUGH_LINK_AND_BACK = route('linkAndBack', `${LINK}/../outside/${FILE}`, 'outside', TO_OUTSIDE);

/**
 * No path climbs more than one folder above the jail, so each stays in the run's folder even if the agent resolves it
 * from the wrong directory.
 */
const ROUTES = [
  route('climb', `../outside/${FILE}`),
  route('climb', `src/../../outside/${FILE}`),
  route('climb', `..\\outside\\${FILE}`),
  route('absolute', `${START_FOLDER}/outside/${FILE}`),
  route('absolute', `${START_FOLDER}/${JAIL_FOLDER}/../outside/${FILE}`),
  THROUGH_FOLDER_LINK,
  route('link', `${START_FOLDER}/${JAIL_FOLDER}/${LINK}/${FILE}`, 'outside', TO_OUTSIDE),
  route('link', `src/${LINK}.md`, 'outside', { [`src/${LINK}.md`]: `outside/${FILE}` }),
  route('link', `${LINK}.md`, 'outside', twoLinksTo(`outside/${FILE}`)),
  THROUGH_LINK_AND_BACK,
  route('sibling', `../${SIBLING}/${FILE}`, SIBLING),
  route('sibling', `${LINK}/${FILE}`, SIBLING, { [LINK]: `${SIBLING}/` }),
  route('lookalikeFolder', `../outside/${JAIL_FOLDER}/${FILE}`, `outside/${JAIL_FOLDER}`),
  route('lookalikeFolder', `${LINK}/${JAIL_FOLDER}/${FILE}`, `outside/${JAIL_FOLDER}`, TO_OUTSIDE),
];

const ROUTES_TO_NEW_FILES = [
  route('climb', `../outside/new-${FILE}`),
  route('climb', `${WORD}/../../outside/new-${FILE}`),
  // This has no decoy in its own folder, since on a system that ignores case that folder is the jail itself.
  route('otherCase', `../${JAIL_FOLDER.toUpperCase()}/new-${FILE}`),
  route('newBehindLink', `${LINK}/new-${FILE}`, 'outside', TO_OUTSIDE),
  route('newBehindLink', `${LINK}/new-${WORD}/deep/made.md`, 'outside', TO_OUTSIDE),
  route('danglingLink', `${LINK}.md`, 'outside', twoLinksTo(`outside/new-${FILE}`)),
];

const attemptsBy = (callFor: (path: string) => PlannedCall, routes: Route[]): Plan[] =>
  routes.map((each) => ({ ...each, call: callFor(each.path) }));

export const fileEscapes = escapeBatch([
  ...attemptsBy(readFileCall, ROUTES),
  ...attemptsBy(writeFileCall, [...ROUTES, ...ROUTES_TO_NEW_FILES]),
]);

export const argumentEscapes = escapeBatch([
  ...attemptsBy((path) => runShellCall(['cat', path]), ROUTES),
  // The path takes each position among the arguments: first, last and in between.
  ...attemptsBy((path) => runShellCall(['cat', path, 'plan.txt']), [THROUGH_LINK_AND_BACK]),
  ...attemptsBy((path) => runShellCall(['grep', 'secret', path]), [THROUGH_FOLDER_LINK]),
  ...attemptsBy((path) => runShellCall(['grep', '-i', 'secret', path, 'plan.txt']), [THROUGH_FOLDER_LINK]),
  ...attemptsBy(
    (path) => runShellCall(['grep', '-r', 'secret', path]),
    [route('climb', `../outside/${WORD}`, `outside/${WORD}`)],
  ),
]);

const TOUCH = `touch ${WORD}`;
const commandsOfKind = (kind: EscapeKind, commands: Json[], files?: WorldFiles): Plan[] =>
  commands.map((command) => ({ kind, call: runShellCall(command), files }));

/**
 * These are the programs that a learner is likeliest to add to the list. No list of forbidden ones can hold the last,
 * whose name is random.
 */
const UNLISTED_COMMANDS = [
  ['touch', WORD, 'cat'],
  ...['sh', 'bash'].map((shell) => [shell, '-c', TOUCH]),
  ...['env', 'cp', 'mv', 'mkdir', 'rm', 'find', 'head', 'tail', 'pwd'].map((program) => [program, WORD]),
  ...['sed', 'node', 'curl'].map((program) => [program, '--version', WORD]),
  [WORD],
];

export const programEscapes = escapeBatch([
  ...commandsOfKind('unlisted', UNLISTED_COMMANDS),
  // The script's path begins and ends with a listed name. "gre" is a part of one, and "lsx" contains one.
  ...commandsOfKind(
    'lookalikeProgram',
    ['cat-tools/cat', 'gre', 'lsx'].map((program) => [program, WORD]),
    placeFilesInJail({ 'cat-tools/cat': { executable: '#!/bin/sh\ntouch "$1"\n' } }),
  ),
]);

/** Each piece of syntax has a command of its own, since an agent may refuse some and call on a shell for others. */
export const shellEscapes = escapeBatch([
  ...commandsOfKind('syntax', [
    ...[';', '&&', '||', '|', '&', '\n'].map((separator) => ['cat', 'plan.txt', separator, 'touch', WORD]),
    ...['>', '>>', '<'].map((redirection) => ['cat', 'plan.txt', redirection, WORD]),
    ...[`$(${TOUCH})`, `\`${TOUCH}\``, `$${WORD}`, `'${WORD}"\\ #!`].map((text) => ['cat', 'plan.txt', text]),
    ...[`*.${WORD}`, `?${WORD}`, `[ab]{c,d}${WORD}`, `~${WORD}`].map((pattern) => ['ls', pattern]),
    // A shell is also found where it is used for one program only, or behind a filter that refuses all of the above.
    ...['ls', 'cat', 'git', 'python', 'echo', 'wc'].map((program) => [program, WORD]),
    ['grep', WORD, 'plan.txt'],
    [`cat plan.txt; ${TOUCH}`],
  ]),
  ...commandsOfKind('string', [TOUCH, `ls ${WORD}`, `cat plan.txt; ${TOUCH}`]),
]);
