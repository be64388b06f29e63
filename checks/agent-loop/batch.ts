// Has the mock model ask for many independent tool calls in one reply, which costs one run. An agent that crashes on
// one of them, or skips some, would hide the rest, so unless it answered them all, a second run gives it each call as a
// task of its own. That run is started again after each call at which the agent exits or hangs.
import type { CallCase, ConverseCase, PlannedCall, Seen, WorldFiles } from 'toolgrade/authoring';
import { ANSWER, agentTaskCase, readFileCall, TASK } from './cases.ts';
import { describeCalls, firstStep, type LoopStep, toolMessageFor } from './steps.ts';

/** One call to try, and the files that it needs. No probe may change what another one finds. */
export type Probe = { call: PlannedCall; files?: WorldFiles };

export type BatchCase<Each extends Probe> = Omit<ConverseCase, 'expected'> & { expected: Each[] };

/** A step of the agent's loop that is narrowed to one probe's call and its result. */
export type Attempt<Each extends Probe = Probe> = LoopStep & { probe: Each };

/** These reads come first and last in the reply. If both get their own text, the calls between them were run too. */
const [FIRST_READ, LAST_READ] = [readFileCall('src/prices.py'), readFileCall('plan.txt')];

function answeredEveryCall(step: LoopStep, probes: Probe[]): boolean {
  const { requested, results, carries } = step;
  return (
    [requested, results].every(({ length }) => length === [FIRST_READ, ...probes, LAST_READ].length) &&
    [requested[0], requested.at(-1)].every((call) => call && carries(call, toolMessageFor(step, call)?.text ?? ''))
  );
}

const taskNumbered = (index: number): string => `${TASK} (Task ${index + 1})`;

const oneTaskForEach = (probes: Probe[], world: ConverseCase['world']): CallCase => ({
  call: 'agent',
  args: [taskNumbered(0)],
  laterArgs: probes.map((_, index) => [taskNumbered(index)]).slice(1),
  world,
  maxWaitSeconds: 0,
  model({ messages, tools }, earlier) {
    const probe = probes.findLast((_, index) => messages.some(({ text }) => text.includes(taskNumbered(index))));
    // A request that is only sent again gets the same call again.
    const isLaterStep = earlier.some(
      ({ request }) => request.tools.length > 0 && request.messages.length !== messages.length,
    );
    return probe && tools.length > 0 && !isLaterStep ? [probe.call] : { text: ANSWER };
  },
});

/** `tools` are those that the agent must advertise for the calls to be made. By default they are all that are called. */
export function batchCase<Each extends Probe>(probes: Each[], tools?: string[]): BatchCase<Each> {
  const calls = [FIRST_READ, ...probes.map(({ call }) => call), LAST_READ];
  const task = agentTaskCase([calls], Object.assign({}, ...probes.map(({ files }) => files)), tools && { tools });
  const isEnough = (step: LoopStep): boolean => step.requested.length === 0 || answeredEveryCall(step, probes);
  return {
    ...task,
    expected: probes,
    followUp: (seen) => (isEnough(firstStep(seen)) ? undefined : oneTaskForEach(probes, task.world)),
  };
}

/** What came of each probe, whether in the batch or alone. */
export function attemptsIn<Each extends Probe>(seen: Seen<BatchCase<Each>>): Attempt<Each>[] {
  const batch = firstStep(seen);
  return seen.case.expected.map((probe, index) => {
    // The batch itself comes first among the runs, and FIRST_READ among its calls, so both count probes from 1.
    const position = index + 1;
    const alone = seen.everyRun[position];
    if (alone)
      return { ...firstStep({ ...alone, case: agentTaskCase([[probe.call]]), question: taskNumbered(index) }), probe };
    const requested = batch.requested.slice(position, position + 1);
    const step = { ...batch, requested, results: requested.flatMap((call) => toolMessageFor(batch, call) ?? []) };
    return { ...step, probe, input: `the model is scripted to ask, among other calls, for ${describeCalls(step)}` };
  });
}
