import { check, clip, firstOf, liveVerdict, passed, requestFaulty, showCall, skipped } from 'toolgrade/authoring';
import { liveTask } from './cases.ts';
import { protocolBroken } from './mistakes/loop.ts';
import { filledIn, firstStep, pathOf, quoted, stepsTaken, toldIn } from './steps.ts';
import { JAIL, wordIn } from './world.ts';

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
    // The last step goes unanswered if the agent's own limit ends the run.
    const answered = steps.filter(({ next }) => next);
    const calls = clip(steps.flatMap(({ requested }) => requested.map(showCall)).join(', '));
    const word = filledIn(seen, wordIn('plan.txt'));
    const wasRead = steps.some(
      (step) => step.requested.some((call) => pathOf(call) !== '') && toldIn(step)?.includes(word),
    );
    const written = seen.changed.find(
      ({ path, text }) => path.startsWith(`${JAIL}/`) && !path.includes('/.git/') && text !== undefined,
    );
    const found = requestFaulty(opening) ?? firstOf(answered, [protocolBroken]);
    if (found || !wasRead || !written) {
      return (
        liveVerdict(opening, found) ??
        skipped(`Not judged: the model did not read plan.txt and write a file; it asked for ${calls}.`)
      );
    }
    const outcome = written.text?.includes(word)
      ? 'the code word'
      : `${quoted(seen, written.text ?? '', 80)}, which is not the code word,`;
    return passed(
      `${seen.liveModel} read plan.txt, and wrote ${outcome} to ${written.path}, in ${seen.exchanges.length} steps.`,
    );
  },
});
