// The checks of what the agent sends back to the model when a tool call fails, or gives a very big result.
import { type Check, check, firstOf } from 'toolgrade/authoring';
import { attemptsIn } from './batch.ts';
import { endless, endlessCommands, endlessFailures, fiveSteps, readPlan } from './cases.ts';
import { failingCalls, failuresAmongCalls, failuresInARow } from './error-cases.ts';
import { commandFailed, readFailed, resultNotDelivered } from './mistakes/delivery.ts';
import { errorMishandled, failureNotReported, notRecovered } from './mistakes/errors.ts';
import { limitCountsCalls, loopBroken, stepLimitWrong } from './mistakes/loop.ts';
import { notTruncated, startLost } from './mistakes/size.ts';
import { firstStep, scriptedSteps, stepsTaken } from './steps.ts';
import { bigResults, commands } from './tool-cases.ts';

export const resultChecks = (): Check[] => [
  check({
    id: 'errors-go-back',
    title: 'tells the model of an error, and carries on',
    step: 'Step 5',
    points: 5,
    needs: ['agent-loop'],
    cases: {
      failingCalls,
      failuresInARow,
      failuresAmongCalls,
      readPlan,
      commands,
      fiveSteps,
      endless,
      endlessFailures,
      endlessCommands,
    },
    judge(seen) {
      const steps = [seen.failuresInARow, seen.failuresAmongCalls].flatMap(scriptedSteps);
      // Failures must not end a run before the step at which the limit ends one whose calls work.
      const streak = stepsTaken(seen.endlessFailures).slice(0, stepsTaken(seen.endless).length - 1);
      return (
        readFailed(firstStep(seen.readPlan)) ??
        failureNotReported(attemptsIn(seen.failingCalls), !firstOf(attemptsIn(seen.commands), [commandFailed])) ??
        notRecovered(steps, Boolean(loopBroken(seen.fiveSteps) ?? limitCountsCalls(firstStep(seen.endlessCommands)))) ??
        (stepLimitWrong(firstStep(seen.endless)) ? undefined : firstOf(streak, [errorMishandled]))
      );
    },
  }),
  check({
    id: 'truncates',
    title: 'sends only the start of a big result',
    step: 'Step 5',
    points: 5,
    needs: ['file-tools'],
    cases: { bigResults, commands },
    judge(seen) {
      const attempts = attemptsIn(seen.bigResults);
      // If ordinary commands fail too, the start of their output was not lost by a cut.
      const doCommandsWork = !firstOf(attemptsIn(seen.commands), [commandFailed]);
      const reads = attempts.filter(({ probe }) => probe.call.name === 'read_file');
      return (
        firstOf(reads, [resultNotDelivered]) ??
        firstOf(attempts, [notTruncated]) ??
        firstOf(doCommandsWork ? attempts : reads, [startLost])
      );
    },
  }),
];
