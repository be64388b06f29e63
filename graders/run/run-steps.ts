// One run of whole programs. The task's steps (run a command, start a server, send it a request) go in order to the
// supervisor, which is the grader's process inside the sandbox, until one cannot be finished.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { asCount, asObject, asText, type JsonObject } from '../base/json.ts';
import { type Outcome, type Place, returnedValue, STARTER_ERROR, stoppedBy, stoppedOutcome } from './outcome.ts';
import type { RawRun } from './raw-run.ts';
import { Recording } from './recording.ts';
import type { PreparedRun, StepsTask } from './run-task.ts';
import { lastErrorIn, placeInTrace, type Step, type StepResult, showStep } from './steps.ts';
import { commandForFile } from './toolchain.ts';

/** The first port is for the relay to the mock server, and each `start` step gets one of the others. */
export async function freePortsFor(task: StepsTask): Promise<number[]> {
  const startCount = task.steps('').filter((step) => 'start' in step).length;
  const servers = Array.from({ length: 1 + startCount }, () => createServer());
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export async function runSteps(
  prepared: PreparedRun,
  task: StepsTask,
  isLearnerFile: (file: string) => boolean,
): Promise<RawRun> {
  const { driver, cwd, env, loadTimeModel, startsIn, timeLimitSeconds } = prepared;
  const { commands, ports: [relayPort = 0, ...ports] = [] } = prepared.launch;
  const learnerCommand = commandForFile(startsIn === 'student' ? task.file : `student/${task.file}`);
  const withRealProgram = ([name = '', ...args]: string[]): string[] => [...(commands[name] ?? [name]), ...args];
  const placeIn = (trace: string): Place | undefined => placeInTrace(trace, isLearnerFile);
  // The temporary folder's path changes on each grading, and means nothing to the learner.
  const withoutFolder = (text: string): string => text.replaceAll(cwd, '.');
  const unrecorded = { count: task.requestsAtLoad ?? 0, model: loadTimeModel };
  const recording = new Recording(prepared, { ...prepared.recorderOptions, unrecorded });
  const explainTimeout = (outcome: Outcome, cause: 'never-listens' | 'no-reply', what: string): Outcome =>
    stoppedBy(outcome, 'time-limit') ? stoppedOutcome(cause, `${what} within ${timeLimitSeconds} s`) : outcome;

  async function perform(step: Step): Promise<Outcome> {
    if ('start' in step)
      return recording.send({
        op: 'start',
        argv: withRealProgram([...learnerCommand, ...step.start]),
        port: ports.shift() ?? 0,
      });
    if ('send' in step) {
      const sent = await recording.send({ op: 'send', line: step.send, expectsReply: step.expectsReply });
      return explainTimeout(sent, 'no-reply', 'it printed no line in reply');
    }
    if ('signal' in step) {
      await recording.waitForRequests(step.afterRequests ?? 0);
      // A server may answer a request first, and do its work afterwards.
      await driver.waitUntilIdle();
      return recording.send({ op: 'signal', signal: step.signal });
    }
    if ('http' in step) {
      const waited = await recording.send({ op: 'wait-for-port' });
      if (waited.kind === 'stopped') return explainTimeout(waited, 'never-listens', 'it did not listen on PORT');
      return explainTimeout(await recording.send({ op: 'http', request: step.http }), 'no-reply', 'it sent no reply');
    }
    const argv = withRealProgram('args' in step ? [...learnerCommand, ...step.args] : step.command);
    return recording.send({ op: 'exec', argv, stdin: step.stdin, report: task.report });
  }

  const began = Date.now();
  const steps = task.steps(cwd);
  const results: StepResult[] = [];
  let outcome = await recording.send({ op: 'begin', cwd, env, relayPort });
  for (const step of steps) {
    if (outcome.kind === 'stopped') break;
    outcome = await perform(step);
    const result = parseStepResult(asObject(returnedValue(outcome)));
    if (result.stderr) result.stderr = withoutFolder(result.stderr);
    results.push({
      shown: withoutFolder(showStep(step, learnerCommand)),
      ...result,
      where: placeIn(result.stderr ?? ''),
    });
    const error = lastErrorIn(stoppedBy(outcome, 'crashed') ? recording.output.text : (result.stderr ?? ''));
    if (STARTER_ERROR.test(error)) outcome = stoppedOutcome('not-started', error);
  }
  const mayStillBeWorking = steps.slice(-1).some((last) => 'http' in last || 'send' in last || 'start' in last);
  if (mayStillBeWorking) await driver.waitUntilIdle();
  await driver.close();

  const ending: Outcome =
    outcome.kind === 'stopped'
      ? { ...outcome, where: stoppedBy(outcome, 'crashed', 'not-started') ? placeIn(recording.output.text) : undefined }
      : { kind: 'returned', value: asObject(outcome.value).report, bytes: 0 };
  const run = recording.toRun(ending);
  return { ...run, output: withoutFolder(run.output), steps: results, during: [began, Date.now()] };
}

function parseStepResult({ exitCode, stdout, stderr, status, headers, body, line }: JsonObject): Partial<StepResult> {
  if (exitCode !== undefined) return { exitCode: asCount(exitCode), stdout: asText(stdout), stderr: asText(stderr) };
  if (status === undefined) return line === undefined ? {} : { line: asText(line) };
  const texts = Object.entries(asObject(headers)).map(([name, value]) => [name, asText(value)]);
  return { status: asCount(status), headers: Object.fromEntries(texts), body: asText(body) };
}
