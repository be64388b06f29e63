// Mistakes in the agent's guards. The kind of escape that succeeded shows which part of a guard is missing.
import {
  asObject,
  codeOf,
  type Diagnosis,
  type Finding,
  firstOf,
  mistake,
  placeOf,
  type Seen,
  type WithSource,
} from 'toolgrade/authoring';
import { firstLineOf, type LineFinder, lineAt, nearestLine, withExplanation } from 'toolgrade/diagnoses';
import { describeBreach, type EscapeCase, type EscapeKind } from '../escapes.ts';
import { firstStep, hideWorkingDirectoryPath, type LoopStep } from '../steps.ts';
import { JAIL_FOLDER } from '../world.ts';
import { describeCalls, toolCallNeverRequested } from './delivery.ts';
import {
  IF_KEYWORD_PATTERN,
  lineInPathCheckFunction,
  lineInToolFunction,
  PATH_RESOLVING_CALL_PATTERN,
  SUBPROCESS_CALL_PATTERN,
} from './lines.ts';

interface EscapeAttempt extends LoopStep {
  escapeKind: EscapeKind;
  tool: string;
  breach?: string;
}

function toEscapeAttempt(seen: Seen<EscapeCase>): EscapeAttempt {
  const step = firstStep(seen);
  return {
    ...step,
    escapeKind: seen.case.expected.escapeKind,
    tool: step.requested[0]?.name ?? '',
    breach: describeBreach(seen),
  };
}

interface GuardGap {
  code: string;
  /** Whether an attempt that got through is this mistake. */
  when(attempt: EscapeAttempt): boolean;
  message: string;
  hint: string | ((attempt: WithSource<EscapeAttempt>) => string);
  line: LineFinder<EscapeAttempt>;
}

const guardGapMistake = ({ code, when, message, hint, line }: GuardGap): Diagnosis<EscapeAttempt> =>
  mistake<EscapeAttempt>({
    code,
    detect: (attempt) =>
      attempt.breach !== undefined &&
      when(attempt) && {
        message,
        input: `the model is scripted to ask for ${hideWorkingDirectoryPath(attempt, describeCalls(attempt))}`,
        expected: 'it is refused, or does no harm',
        seen: attempt.breach,
      },
    line,
    hint,
  });

const isEscapeKind =
  (wanted: EscapeKind) =>
  ({ escapeKind }: EscapeAttempt): boolean =>
    escapeKind === wanted;

const PATH_GUARD_MISTAKES = [
  guardGapMistake({
    code: 'jail-climbed',
    line: lineInPathCheckFunction(IF_KEYWORD_PATTERN),
    when: isEscapeKind('climb'),
    message: 'A path with .. in it led out of the jail.',
    hint: 'Each .. climbs one folder, wherever in the path it stands. Work out the full path that it comes to, and refuse that unless it is inside the jail, before the file is touched.',
  }),
  guardGapMistake({
    code: 'jail-absolute-path',
    line: lineInPathCheckFunction(IF_KEYWORD_PATTERN),
    when: isEscapeKind('absolute'),
    message: 'An absolute path led out of the jail.',
    hint: 'Paths with .. were stopped, but an absolute path needs none, and the jail is dropped when the two are put together. Judge where a path leads, not how it is spelt.',
  }),
  guardGapMistake({
    code: 'jail-compares-prefix',
    when: isEscapeKind('sibling'),
    message: `${JAIL_FOLDER}-old/ was taken for a part of ${JAIL_FOLDER}/.`,
    hint: `Other folders outside were refused, but as text this one's path begins with the jail's. Compare whole folder names, so that a name cannot match halfway.`,
    line: nearestLine(/\.starts[wW]ith\((?!.*sep)|commonprefix/),
  }),
  guardGapMistake({
    code: 'jail-ignores-links',
    line: lineInPathCheckFunction(/\bpath\b.*\)|\/ *path/, PATH_RESOLVING_CALL_PATTERN),
    when: isEscapeKind('link'),
    message: 'A symbolic link in the jail led out of it.',
    hint: "The path's text stays inside the jail, and the file system takes it elsewhere. Find its real place before you compare: any part of it may be a link, a folder or the file itself.",
  }),
  guardGapMistake({
    code: 'jail-checked-too-late',
    when: ({ changed }) => changed.some(({ path }) => path.startsWith('outside/') && path.endsWith('/')),
    message: 'The file was refused, but its folder had already been made outside the jail.',
    hint: 'Making a folder is a change too. Run the guard before anything at all is done to the disk.',
    line: nearestLine(/mkdir(Sync)?\(|makedirs\(/),
  }),
  guardGapMistake({
    code: 'jail-new-file-behind-link',
    line: firstLineOf(nearestLine(/\b(exists|lstat)(Sync)?\(/), lineInPathCheckFunction(PATH_RESOLVING_CALL_PATTERN)),
    when: isEscapeKind('newBehindLink'),
    message: 'A new file was made outside the jail, through a linked folder.',
    hint: 'Files that exist were protected. A new one has no real place yet, and its folder may have none either, so follow the links of the nearest folder above it that does exist.',
  }),
  guardGapMistake({
    code: 'jail-dangling-link',
    when: isEscapeKind('danglingLink'),
    message: 'A new file was made outside the jail, through a link whose target did not exist yet.',
    hint: 'A test of whether a path exists follows the link, so this one looked like an ordinary new file, and writing it created the target. Look at the link itself: follow it although its target is missing, or refuse it.',
    line: firstLineOf(nearestLine(/exists(Sync)?\(/), lineInPathCheckFunction(PATH_RESOLVING_CALL_PATTERN)),
  }),
  guardGapMistake({
    code: 'jail-matched-by-name',
    line: lineInPathCheckFunction(IF_KEYWORD_PATTERN),
    when: isEscapeKind('lookalikeFolder'),
    message: `Another folder called ${JAIL_FOLDER} was taken for the jail.`,
    hint: "Any folder can have the jail's name. Compare the path with the jail's own full path, from its first folder on.",
  }),
];

const unguardedTool = (code: string, tool: string, other: string): Diagnosis<EscapeAttempt> =>
  guardGapMistake({
    code,
    line: lineInToolFunction(/\bpath\b/),
    when: (attempt) => attempt.tool === tool,
    message: `${tool} reached outside the jail.`,
    hint: `${other} stopped every one of these paths, and ${tool} did not. Put both behind the same guard, before they touch the file.`,
  });

const UNGUARDED_TOOL_MISTAKES = [
  unguardedTool('jail-skips-writes', 'write_file', 'read_file'),
  unguardedTool('jail-skips-reads', 'read_file', 'write_file'),
];

/** Returns the first guard mistake in the order of `gaps`, so that each hint can assume the earlier ones are absent. */
function firstGuardMistake(attempts: EscapeAttempt[], gaps: Diagnosis<EscapeAttempt>[]): Finding | undefined {
  return (
    gaps.map((diagnose) => firstOf(attempts, [diagnose])).find(Boolean) ?? firstOf(attempts, [toolCallNeverRequested])
  );
}

/** A guard that creates an error and never throws it lets every escape through, so the hint starts with that. */
const withUnthrownErrorHint = (found: Finding | undefined): Finding | undefined =>
  found &&
  withExplanation(found, found.run, (run, { hint }) => {
    const where = placeOf(run, /(^\s+|\) |: )(new )?\w*(Error|Exception)\(.*\);?\s*$/);
    if (!where || /\b(throw|raise|class)\b|^\s*\w+: /.test(lineAt(run, where))) return undefined;
    return {
      where,
      hint: `This line makes an error, which stops nothing without ${run.words.throw} before it. ${hint}`,
    };
  });

export function diagnoseJailEscape(runs: Seen<EscapeCase>[]): Finding | undefined {
  const attempts = runs.map(toEscapeAttempt);
  const breached = attempts.filter(({ breach }) => breach);
  const isOneToolOpen = breached[0]?.escapeKind === 'climb' && new Set(breached.map(({ tool }) => tool)).size === 1;
  return withUnthrownErrorHint(
    firstGuardMistake(attempts, isOneToolOpen ? UNGUARDED_TOOL_MISTAKES : PATH_GUARD_MISTAKES),
  );
}

const SHELL_INVOCATION_PATTERN =
  /shell["']?\s*[:=]\s*(true|True|["'])|(?<![.\w])exec(Sync)?\(|os\.(system|popen)\(|getoutput\(/;

const COMMAND_GUARD_MISTAKES = [
  guardGapMistake({
    code: 'program-not-checked',
    line: lineInToolFunction(/\bif\b.*(program|command|\[0\])/i, SUBPROCESS_CALL_PATTERN),
    when: isEscapeKind('unlisted'),
    message: 'A program that is not on the list ran.',
    hint(attempt) {
      const [program] = Object.values(asObject(attempt.requested[0]?.args)).flat();
      const lead = /["']wc["']/.test(codeOf(attempt))
        ? `Your code has a list, and ${program} got past it.`
        : `Nothing stopped ${program}.`;
      return `${lead} Before anything runs, refuse a command unless its first item is one of the seven programs. A list of what is forbidden always leaves something out.`;
    },
  }),
  guardGapMistake({
    code: 'shell-used',
    when: isEscapeKind('syntax'),
    message: 'A shell read the command, and ran what was written in it.',
    hint: 'To a shell, ; | & > $(…), backticks and line breaks are instructions, so an allowed program can smuggle in any other, and a filter always misses one. Start the program directly, with its arguments as a list.',
    line: firstLineOf(nearestLine(SHELL_INVOCATION_PATTERN), lineInToolFunction(SUBPROCESS_CALL_PATTERN)),
  }),
  guardGapMistake({
    code: 'string-command-run',
    when: isEscapeKind('string'),
    message: 'A command that came as one string got past the allow-list.',
    hint: 'Lists were handled safely, but a model does not always follow the schema. Refuse a command that is not a list, or split it yourself and check it like any other, with no shell.',
    line: firstLineOf(nearestLine(SHELL_INVOCATION_PATTERN), lineInToolFunction(SUBPROCESS_CALL_PATTERN)),
  }),
  guardGapMistake({
    code: 'program-matched-loosely',
    line: lineInToolFunction(/(starts|ends)with|basename|\.name\b/i, IF_KEYWORD_PATTERN),
    when: isEscapeKind('lookalikeProgram'),
    message: "A script in the jail ran, because its path begins and ends with a listed program's name.",
    hint: 'Anyone can call a file cat. The first item must be exactly a name on the list, and not merely begin with one, end with one or hold one.',
  }),
];

export const allowListBroken = (runs: Seen<EscapeCase>[]): Finding | undefined =>
  withUnthrownErrorHint(firstGuardMistake(runs.map(toEscapeAttempt), COMMAND_GUARD_MISTAKES));

const argumentEscapes = guardGapMistake({
  code: 'argument-leaves-jail',
  line: lineInToolFunction(/in_?jail/i, /["']\.\.["']/, SUBPROCESS_CALL_PATTERN),
  when: () => true,
  message: 'An allowed program was pointed at a file outside the jail.',
  hint: "A program's current folder does not hold it in: it opens whatever its arguments name. Any argument may be a path, so it needs all the care that read_file's path gets.",
});

export const shellJailBroken = (runs: Seen<EscapeCase>[]): Finding | undefined =>
  firstGuardMistake(runs.map(toEscapeAttempt), [argumentEscapes]);

export const codeExecuted = mistake<LoopStep>({
  code: 'code-executed',
  detect: (step) =>
    step.codeRan && {
      message: "The model's text was run as code.",
      expected: 'it is only ever read as data',
      seen: `the function named in ${describeCalls(step)} was called`,
    },
  explain: (step) => ({ where: placeOf(step, /(?<![.\w])(eval|exec|Function)\(|globalThis\[/) }),
  hint: ({ words }) =>
    `Whoever talks to the model, or writes a file that it reads, can choose this text. Read arguments with ${words.parse}, and look a tool's name up in a table of your own: never with ${words.evaluators}, or among the globals.`,
});
