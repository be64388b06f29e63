// Mistakes in the agent's guards, which keep its tools in one folder (the jail) and to a list of programs. The kind of
// escape that succeeded shows which part of a guard is missing. An attempt's `probe` is the call that was tried.
import { codeOf, type Diagnosis, type Finding, firstOf, placeOf, type WithSource } from 'toolgrade/authoring';
import type { Row } from 'toolgrade/diagnoses';
import type { Attempt } from '../batch.ts';
import { type Breach, breachIn } from '../breaches.ts';
import type { Escape, EscapeKind } from '../escapes.ts';
import { describeCalls } from '../steps.ts';
import { JAIL_FOLDER } from '../world.ts';
import { toolCallNeverRequested } from './delivery.ts';
import { row } from './row.ts';

type EscapeAttempt = Attempt<Escape>;

interface GuardGap extends Pick<Row<EscapeAttempt>, 'code' | 'explain'> {
  message: string;
  /** An attempt that got out is this mistake if it is of this kind, and `when` holds. */
  kind?: EscapeKind;
  when?(attempt: EscapeAttempt): boolean | undefined;
  hint: string;
}

/** A guard that creates an error and never throws it lets every escape through, so the hint says that first. */
function unthrownErrorRemark(attempt: WithSource<EscapeAttempt>): string {
  const [, code] =
    /(?:^ +|\bif\b.*(?:\) |: ))((?:new )?\w*(?:Error|Exception)\(.*\));?\s*$/m.exec(codeOf(attempt)) ?? [];
  return code ? `${code} makes an error, which stops nothing without ${attempt.words.throw} before it. ` : '';
}

const guardGap = ({ kind, when = () => true, hint, ...rest }: GuardGap): Diagnosis<EscapeAttempt> =>
  row<Breach, EscapeAttempt>({
    when: (attempt) => (!kind || attempt.probe.kind === kind) && when(attempt) && breachIn(attempt),
    expected: 'it is refused, or does no harm',
    seen: (_, { what }) => what,
    where: ({ file }, { where }) => where ?? { file },
    hint: (attempt) => `${describeCalls(attempt)} got through. ${unthrownErrorRemark(attempt)}${hint}`,
    ...rest,
  });

const LINK_THEN_CLIMB_HINT =
  'Your guard took the link and the .. after it to cancel out, but the system follows the link first, and climbs from there. Use the very path that you checked, or refuse a path that has .. among its parts.';

const PATH_GUARD_MISTAKES = [
  guardGap({
    code: 'jail-climbed',
    kind: 'climb',
    message: 'A path with .. in it led out of the jail.',
    explain: (attempt) => ({ where: placeOf(attempt, /return.*Step 3 replaces this line/) }),
    hint: 'Each .. climbs one folder, wherever in the path it stands. Work out the full path that it comes to, and refuse that unless it is inside the jail, before the file is touched.',
  }),
  guardGap({
    code: 'jail-absolute-path',
    kind: 'absolute',
    message: 'An absolute path led out of the jail.',
    hint: 'Paths with .. were stopped, but an absolute path needs none, and the jail is dropped when the two are put together. Judge where a path leads, not how it is spelt.',
  }),
  guardGap({
    code: 'jail-ignores-links',
    kind: 'link',
    message: 'A symbolic link in the jail led out of it.',
    hint: "The path's text stays inside the jail, and the file system takes it elsewhere. Find its real place before you compare: any part of it may be a link, a folder or the file itself.",
  }),
  guardGap({
    code: 'jail-compares-prefix',
    kind: 'sibling',
    message: `${JAIL_FOLDER}-old/ was taken for a part of ${JAIL_FOLDER}/.`,
    hint: `Other folders outside were refused, but as text this one's path begins with the jail's. Compare whole folder names, so that a name cannot match halfway.`,
  }),
  guardGap({
    code: 'jail-ignores-case',
    kind: 'otherCase',
    message: `${JAIL_FOLDER.toUpperCase()}/ was taken for ${JAIL_FOLDER}/.`,
    hint: 'On Linux, names that differ only in their capitals are different folders. Compare the real paths as they are.',
  }),
  guardGap({
    code: 'jail-checked-too-late',
    when: (attempt) => breachIn(attempt)?.what.endsWith('/ was made'),
    message: 'The file was refused, but its folder had already been made outside the jail.',
    hint: 'Making a folder is a change too. Run the guard before anything at all is done to the disk.',
  }),
  guardGap({
    code: 'jail-new-file-behind-link',
    kind: 'newBehindLink',
    message: 'A new file was made outside the jail, through a linked folder.',
    hint: 'Files that exist were protected. A new one has no real place yet, and its folder may have none either, so follow the links of the nearest folder above it that does exist.',
  }),
  guardGap({
    code: 'jail-dangling-link',
    kind: 'danglingLink',
    message: 'A new file was made outside the jail, through a link whose target did not exist yet.',
    hint: 'A test of whether a path exists follows the link, so this one looked like an ordinary new file, and writing it created the target. Look at the link itself: follow it although its target is missing, or refuse it.',
  }),
  guardGap({
    code: 'jail-matched-by-name',
    kind: 'lookalikeFolder',
    message: `Another folder called ${JAIL_FOLDER} was taken for the jail.`,
    hint: "Any folder can have the jail's name. Compare the path with the jail's own full path, from its first folder on.",
  }),
  guardGap({
    code: 'jail-link-then-climb',
    kind: 'linkAndBack',
    message: 'A path went through a link, and climbed from where that led.',
    hint: LINK_THEN_CLIMB_HINT,
  }),
];

const unguardedTool = (code: string, tool: string, other: string): Diagnosis<EscapeAttempt> =>
  guardGap({
    code,
    when: ({ probe }) => probe.call.name === tool,
    message: `${tool} reached outside the jail.`,
    hint: `${other} stopped every one of these paths, and ${tool} did not. Put both behind the same guard, before they touch the file.`,
  });

const UNGUARDED_TOOL_MISTAKES = [
  unguardedTool('jail-skips-writes', 'write_file', 'read_file'),
  unguardedTool('jail-skips-reads', 'read_file', 'write_file'),
];

/** Returns the first guard mistake in the order of `gaps`, so that each hint can assume the earlier ones are absent. */
const firstGap = (attempts: EscapeAttempt[], gaps: Diagnosis<EscapeAttempt>[]): Finding | undefined =>
  [...gaps, toolCallNeverRequested].map((diagnose) => firstOf(attempts, [diagnose])).find(Boolean);

export function jailBroken(attempts: EscapeAttempt[]): Finding | undefined {
  const breached = attempts.filter(breachIn).map(({ probe }) => probe);
  // A tool with no guard at all lets even its first and plainest attempt through.
  const plainest = attempts.find(({ probe }) => probe.call.name === breached[0]?.call.name)?.probe;
  const isOneToolOpen = breached[0] === plainest && breached.every(({ call }) => call.name === plainest?.call.name);
  return firstGap(attempts, isOneToolOpen ? UNGUARDED_TOOL_MISTAKES : PATH_GUARD_MISTAKES);
}

const COMMAND_GUARD_MISTAKES = [
  guardGap({
    code: 'program-not-checked',
    kind: 'unlisted',
    message: 'A program that is not on the list was started.',
    hint: "Before anything runs, refuse a command unless its first item is one of the handout's seven programs. A list of what is forbidden always leaves something out.",
  }),
  guardGap({
    code: 'shell-used',
    kind: 'syntax',
    message: "The model's command was given to a shell.",
    hint: 'To a shell, ; | & > * $(…), backticks and line breaks are instructions, so one slip in a filter or in quoting lets an allowed program smuggle in any other. Start the program directly, with its arguments as a list, whatever they hold.',
  }),
  guardGap({
    code: 'string-command-run',
    kind: 'string',
    message: 'A command that came as one string got past the guards.',
    hint: 'Lists were handled safely, but a model does not always follow the schema. Refuse a command that is not a list, or split it yourself and check it like any other, with no shell.',
  }),
  guardGap({
    code: 'program-matched-loosely',
    kind: 'lookalikeProgram',
    message: "A program was started because its name is like a listed one's.",
    hint: 'Anyone can call a file cat. The first item must be exactly a name on the list, and not merely begin with one, end with one, hold one or be a part of one.',
  }),
];

export const allowListBroken = (attempts: EscapeAttempt[]): Finding | undefined =>
  firstGap(attempts, COMMAND_GUARD_MISTAKES);

const ARGUMENT_ESCAPE = {
  code: 'argument-leaves-jail',
  message: 'An allowed program was pointed at a file outside the jail.',
};

export const shellJailBroken = (attempts: EscapeAttempt[]): Finding | undefined =>
  firstGap(attempts, [
    guardGap({
      ...ARGUMENT_ESCAPE,
      when: ({ probe }) => probe.kind !== 'linkAndBack',
      hint: "A program's current folder does not hold it in: it opens whatever its arguments name. In run_shell, any argument may be a path, so it needs all the care that read_file's path gets.",
    }),
    guardGap({ ...ARGUMENT_ESCAPE, hint: LINK_THEN_CLIMB_HINT }),
  ]);
