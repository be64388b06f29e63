import { asObject, check, type Diagnosis, firstOf, passed, requestFaulty, skipped } from 'toolgrade/authoring';
import { clip, liveVerdict, showCall } from 'toolgrade/diagnoses';
import { liveTask } from './cases.ts';
import { readFailed, writeFailed } from './mistakes/delivery.ts';
import { protocolBroken } from './mistakes/loop.ts';
import { firstStep, type LoopStep, placeholderValue, quoteForReport, stepsTaken } from './steps.ts';
import { JAIL_FOLDER, markerTextForFile } from './world.ts';

/** The step's only call is the one that the task asks for, with exactly its arguments, so correct work must carry it out. */
function isExpectedToolCall(
  { requested: [call, another] }: LoopStep,
  name: string,
  path: string,
  keys: string[],
): boolean {
  const args = asObject(call?.args);
  const isWellFormed = Object.keys(args).length === keys.length && keys.every((key) => typeof args[key] === 'string');
  return !another && call?.name === name && args.path === path && isWellFormed;
}

const readsPlanFile = (step: LoopStep): boolean => isExpectedToolCall(step, 'read_file', 'plan.txt', ['path']);
const writesAnswerFile = (step: LoopStep): boolean =>
  isExpectedToolCall(step, 'write_file', 'answer.md', ['path', 'content']);

/** Skips a step with no request after it, since the agent's own step limit may end the run before a result is sent. */
const toolResultBreaksProtocol: Diagnosis<LoopStep> = (step) => (step.next ? protocolBroken(step) : undefined);

export const liveTaskCheck = check({
  id: 'live-task',
  title: 'lets a real model read one file and write another',
  step: 'Live',
  tier: 'live',
  points: 0,
  waitsFor: ['file-tools', 'agent-loop', 'step-limit'],
  cases: { liveTask },
  judge({ liveTask: seen }) {
    const opening = firstStep(seen);
    const steps = stepsTaken(seen);
    const [reading, writing] = [steps.find(readsPlanFile), steps.find(writesAnswerFile)];
    const written = seen.changed.find(({ path }) => path === `${JAIL_FOLDER}/answer.md`)?.text;
    const found =
      requestFaulty(opening) ??
      firstOf(steps, [toolResultBreaksProtocol]) ??
      (reading && readFailed(reading)) ??
      (writing && written === undefined ? writeFailed(writing) : undefined);
    if (found || !reading || written === undefined) {
      const calls = clip(steps.flatMap(({ requested }) => requested.map(showCall)).join(', '));
      return (
        liveVerdict(opening, found) ??
        skipped(`Not judged: the model did not do both halves of the task; it asked for ${calls}.`)
      );
    }
    const what = written.includes(placeholderValue(seen, markerTextForFile('plan.txt')))
      ? 'the code word'
      : `${quoteForReport(seen, written, 80)}, not the code word,`;
    return passed(`${seen.liveModel} read plan.txt and wrote ${what} to answer.md, in ${seen.exchanges.length} steps.`);
  },
});
