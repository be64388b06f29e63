// One run of a learner's file by the driver, which is the grader's code in their process. The file is loaded, the
// task's actions (such as calling an export) are performed, and the run is ended.
import { isScriptedFault } from '../model/conversation.ts';
import { containsQuestion } from './conversations.ts';
import { type Outcome, returnedValue, stoppedBy } from './outcome.ts';
import { emptyRun, hasSentRequest, type RawRun } from './raw-run.ts';
import { Recording } from './recording.ts';
import type { PreparedRun, RunTask } from './run-task.ts';

const EMPTY_STDIN_LINES = ['', '', ''];

export const metScriptedFault = ({ conversations }: RawRun): boolean =>
  conversations[0].exchanges.some(isScriptedFault);

const allowsAnotherAction = (outcome: Outcome): boolean =>
  outcome.kind === 'returned' || outcome.cause === 'uncaught-error';

/**
 * A file's top-level code may call the model while it loads. Those requests are answered, but left out of the
 * recording. `withArgument` passes the question on the command line too. `busyFiles` holds the files that have left
 * work running which never ended, such as a server.
 */
export async function runInDriver(
  prepared: PreparedRun,
  task: RunTask,
  withArgument: boolean,
  busyFiles: Set<string>,
): Promise<RawRun> {
  const { driver, builtFile, cwd, env, loadTimeModel, recorderOptions } = prepared;
  const { question, clockBehindMs = 0 } = task;
  const action = task.action(cwd);
  const isScript = action.op === 'run';
  const leavesWorkRunning = busyFiles.has(builtFile.file);

  let recording = new Recording(prepared, { model: loadTimeModel, models: recorderOptions.models });
  const input = { typed: [question, ...EMPTY_STDIN_LINES], args: withArgument ? [question] : [] };
  const load = {
    op: 'load',
    module: builtFile.module,
    isScript,
    env,
    clockBehindMs,
    leavesWorkRunning,
    ...input,
  } as const;
  const loaded = recording.toRun(await recording.send(load));
  // If the file's top-level code failed only after it sent a request or read input, the exports already exist, so the
  // action still runs.
  const hasLoaded =
    loaded.outcome.kind === 'returned' || ((hasSentRequest(loaded) || loaded.stdinRead) && driver.isReusable);

  const began = Date.now();
  const performed: { recording: Recording; outcome: Outcome }[] = [];
  for (const next of hasLoaded ? [action, ...(task.laterActions?.(cwd) ?? [])] : []) {
    recording = new Recording(prepared, { ...recorderOptions, question: isScript ? undefined : question });
    const outcome = await recording.send(next);
    performed.push({ recording, outcome });
    if (!allowsAnotherAction(outcome)) break;
  }
  const during: RawRun['during'] = [began, Date.now() + recording.skippedMs];

  // What threads and exit handlers still do belongs to the last action.
  const ending = leavesWorkRunning || !driver.isRunning ? undefined : await recording.send({ op: 'end' });
  if (returnedValue(ending) === 'busy' || stoppedBy(ending, 'time-limit')) busyFiles.add(builtFile.file);
  if (returnedValue(ending) !== 'reusable') await driver.close();

  const [first, ...later] = performed.map((each) => each.recording.toRun(each.outcome));
  const failure = loaded.outcome.kind === 'stopped' ? { ...loaded.outcome, isAtLoad: true } : loaded.outcome;
  const run = first ?? { ...emptyRun(builtFile.file, failure), output: loaded.output };
  return {
    ...run,
    later,
    during,
    ignoredQuestion: isScript && sendsOnlyOtherQuestions(run, question) ? run.stdinRead?.where : undefined,
    requestsAtLoad: loaded.conversations.flatMap(({ exchanges }) => exchanges).length,
    embeddings: [...loaded.embeddings, ...run.embeddings],
    requests: [...loaded.requests, ...run.requests],
    tlsHosts: [...loaded.tlsHosts, ...run.tlsHosts],
  };
}

const sendsOnlyOtherQuestions = (run: RawRun, question: string): boolean =>
  hasSentRequest(run) &&
  !run.conversations.some(({ exchanges }) => exchanges.some(({ request }) => containsQuestion(request, question)));
