// The check that runs the learner's agent with a real model. It is skipped if the model strays from the task.
import { isDeepStrictEqual } from 'node:util';
import {
  asObject,
  asText,
  type Check,
  check,
  firstOf,
  passed,
  requestFaulty,
  skipped,
  type ToolCall,
} from 'toolgrade/authoring';
import { clip, liveVerdict, showCall } from 'toolgrade/diagnoses';
import { liveTask, readFileCall, writeFileCall } from './cases.ts';
import { readFailed, writeFailed } from './mistakes/delivery.ts';
import { protocolBroken } from './mistakes/loop.ts';
import { filledIn, firstStep, type LoopStep, quoteForReport, stepsTaken } from './steps.ts';
import { JAIL_FOLDER, markerTextForFile } from './world.ts';

/** The step's only call is the one that the task asks for, with exactly its arguments, so correct work must carry it out. */
const asksOnlyFor = ({ requested: [call, another] }: LoopStep, { name, args }: Omit<ToolCall, 'id'>): boolean =>
  !another && call?.name === name && isDeepStrictEqual(call.args, args);

const readsPlanFile = (step: LoopStep): boolean => asksOnlyFor(step, readFileCall('plan.txt'));
const writesAnswerFile = (step: LoopStep): boolean =>
  asksOnlyFor(step, writeFileCall('answer.md', asText(asObject(step.requested[0]?.args).content)));

export const liveTaskCheck: Check = check({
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
    // The agent's own step limit may end the run before the last result is sent.
    const answered = steps.filter(({ next }) => next);
    const found =
      requestFaulty(opening) ??
      firstOf(answered, [protocolBroken]) ??
      (reading && readFailed(reading)) ??
      (writing && written === undefined ? writeFailed(writing) : undefined);
    if (found || !reading || written === undefined) {
      const calls = clip(steps.flatMap(({ requested }) => requested.map(showCall)).join(', '));
      return (
        liveVerdict(opening, found) ??
        skipped(`Not judged: the model did not do both halves of the task; it asked for ${calls}.`)
      );
    }
    const what = written.includes(filledIn(seen, markerTextForFile('plan.txt')))
      ? 'the code word'
      : `${quoteForReport(seen, written, 80)}, not the code word,`;
    return passed(`${seen.liveModel} read plan.txt and wrote ${what} to answer.md, in ${seen.exchanges.length} steps.`);
  },
});
