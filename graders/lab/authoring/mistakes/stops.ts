// Explains why a program did not load or did not finish. The cause, such as `syntax-error`, is the mistake's code.
import { LIMITS, MB } from '../../../base/limits.ts';
import { clip } from '../../../base/show.ts';
import { asksForTool, isScriptedFault } from '../../../model/conversation.ts';
import type { LanguageName } from '../../../run/language.ts';
import { formatSourceLocation, type Outcome, type StopCause, type StoppedOutcome } from '../../../run/outcome.ts';
import { lastErrorIn } from '../../../run/steps.ts';
import type { Seen, WithSource } from '../../case.ts';
import type { Finding } from '../../check.ts';
import { explainRedefinition, unloadedEnvHint } from '../explain/editing.ts';
import { type ErrorHint, hintForError } from '../explain/error.ts';
import { exportHint, importHint, packageHint, syntaxHint } from '../explain/loading.ts';
import { PYTHON_ERRORS } from '../explain/python.ts';
import { codeLines, lineAt } from '../explain/source.ts';
import { TYPESCRIPT_ERRORS } from '../explain/typescript.ts';
import { type FindingDetails, withExplanation } from '../mistake.ts';

const ERROR_HINTS: Record<LanguageName, ErrorHint[]> = {
  python: PYTHON_ERRORS,
  typescript: TYPESCRIPT_ERRORS,
  any: [],
};

function errorHint(run: WithSource, { detail, where }: StoppedOutcome): string {
  const line = lineAt(run, where);
  const mayLackSetting = run.exchanges.length === 0 && /None|undefined|\b[A-Z]+_[A-Z]/.test(detail + line);
  const envHint = mayLackSetting && unloadedEnvHint(run);
  if (envHint) return envHint;
  if (/\b(throw|raise|assert)\b/.test(line))
    return 'Your own code raised this error. Work out why the condition that guards it was met: the value that it tests is not what you expected.';
  return (
    hintForError(ERROR_HINTS[run.words.id], detail, { run, where, line }) ??
    `Start at the line named. Print the values that it uses with ${run.words.print}: the grader shows what is printed.`
  );
}

function notStartedHint(run: WithSource, { where }: StoppedOutcome): string {
  const above = codeLines(run, where?.file).slice(0, where?.line ?? 0);
  const stub = above.map((line) => /^(?:async )?def (\w+)/.exec(line)?.[1]).findLast(Boolean);
  const redefinition = stub ? explainRedefinition(run, stub, where?.file) : undefined;
  return (
    redefinition?.hint ??
    'This part is still as the starter left it. Follow this step in docs/lab.md, and replace the TODO.'
  );
}

export const forcedToolHint = ({ exchanges }: Seen): string | undefined =>
  exchanges.length > 1 && exchanges.at(-1)?.request.toolChoice === 'required'
    ? 'Your request sets tool_choice so that the model must call a tool, even after it has the result, so it can never answer. Leave tool_choice out.'
    : undefined;

export const HINTS_BY_STOP_CAUSE: Record<StopCause, string | ((run: WithSource, stop: StoppedOutcome) => string)> = {
  'not-started': notStartedHint,
  'missing-file':
    'The grader looks for each file by its name, directly inside student/. Check the name and the folder.',
  'wrong-encoding':
    "Save the file again as UTF-8; an editor offers that under Save As, or in its status bar. PowerShell's > writes UTF-16.",
  'missing-export': exportHint,
  'syntax-error': syntaxHint,
  'unknown-package': packageHint,
  'bad-import': importHint,
  'source-too-large': `Keep generated files and copies of packages out of student/: the limit is ${LIMITS.sourceBytes / MB} MB of code.`,
  'uncaught-error': errorHint,
  'process-exit': ({ words }) =>
    `The program ended itself (${words.exit}) before its work was done. Find why that line was reached; a function should return or raise an error, so that its caller can carry on.`,
  'breakpoint-left': 'A breakpoint() stops the program until someone types at the debugger. Take it out.',
  'time-limit': ({ exchanges }) =>
    exchanges.some(isScriptedFault)
      ? 'The server failed on purpose here, and the program did not finish. Give each request a time-out, and limit how long you wait before a retry.'
      : 'The scripted model answers at once, so look for a loop whose condition never changes, or a wait that never ends.',
  'never-settles':
    'Something awaits a result that nothing will ever deliver. Check that every path resolves or rejects it.',
  'stdin-wait':
    'The grader types the question, then a few empty lines, and then the input ends. Do the work with the first line that you read.',
  'request-limit': (run) =>
    forcedToolHint(run) ??
    (!run.exchanges.some(asksForTool)
      ? 'Something sends request after request. Count the attempts, and give up after a few.'
      : 'A tool loop ends when a reply asks for no tool. Check that you test each new reply, and that each result is added to the messages that you send.'),
  'request-too-large':
    'Every message is sent again on each call. Look for a list or a string that grows without bound.',
  'output-flood':
    'Printing is fine, but this never stopped. Find the loop around it, and why its condition never changes.',
  'memory-limit': 'This lab needs very little memory. Look for a loop that keeps adding to a list or a string.',
  'disk-limit': 'This lab needs very little disk. Look for a loop that keeps writing to a file.',
  'process-limit': 'Look for a loop that keeps starting processes, or a program that starts itself.',
  'never-listens':
    'The grader picks a free port, and gives it to your program in the environment variable PORT. Listen on that one.',
  'no-reply':
    'Check that every path through your code sends a reply. A line that is printed to a pipe stays in a buffer until it is flushed.',
  crashed: 'Run the steps yourself. The program must keep running, whatever it is sent.',
  'forged-message':
    'File descriptor 4 carries what the grader records of your program. Remove the code that writes to it: your instructor sees this too.',
};

/** The details of a finding about a run that stopped. `expected` says what should have happened instead. */
export function stopDetails(
  { cause, detail, where: stoppedAt, isAtLoad, wasSkipped }: StoppedOutcome,
  expected: string,
): FindingDetails {
  // The line that sent one request too many is not the line that should have ended the loop.
  const where = cause === 'request-limit' ? undefined : stoppedAt;
  const place = where?.line ? ` at ${formatSourceLocation(where)}` : '';
  const seen = clip(detail.replace(/^\w*Error: (?=TODO)/, ''));
  const leadIfLoaded = cause === 'not-started' ? 'This is not written yet' : 'Your code stopped';
  const lead = isAtLoad ? 'Your code did not load' : leadIfLoaded;
  return {
    message: wasSkipped ? `Not tried, because it had already hung twice: ${seen}` : `${lead}${place}: ${seen}`,
    expected: isAtLoad ? 'a file that loads' : expected,
    seen,
    where,
    // The same error at the same line is one mistake, whichever check runs into it.
    sharedCause:
      isAtLoad || wasSkipped || (stoppedAt?.line && cause !== 'not-started')
        ? `${cause} ${stoppedAt && formatSourceLocation(stoppedAt)} ${detail}`
        : undefined,
  };
}

/** The finding for a run that did not return. `outcome` may be that of one recorded function call in it. */
export function stoppedIn(
  run: Seen,
  expected: string,
  outcome: Outcome | undefined = run.outcome,
): Finding | undefined {
  if (outcome.kind !== 'stopped') return undefined;
  const hint = HINTS_BY_STOP_CAUSE[outcome.cause];
  const details = stopDetails(outcome, expected);
  // Only a case that runs whole programs has steps. The last one that was recorded is the one that stopped.
  const lastStep = run.steps.at(-1);
  const inStep = lastStep &&
    outcome.cause !== 'not-started' && {
      message: `Step ${run.steps.length} (${clip(lastStep.shown, 100)}) did not finish: ${details.seen}.`,
      seen: run.output.trim() ? clip(lastErrorIn(run.output), 400) : 'no output',
    };
  const finding: Finding = { status: 'failed', mistake: outcome.cause, run, ...details, ...inStep };
  return withExplanation(finding, run, (withSource) => ({
    hint: typeof hint === 'string' ? hint : hint(withSource, outcome),
  }));
}

/** The error that ended a run, if its text matches. */
export const uncaughtErrorMatching = ({ outcome }: Seen, pattern = /^/): StoppedOutcome | undefined =>
  outcome.kind === 'stopped' && outcome.cause === 'uncaught-error' && pattern.test(outcome.detail)
    ? outcome
    : undefined;
