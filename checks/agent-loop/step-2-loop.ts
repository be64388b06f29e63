// The checks of the loop itself. `seen` has the recorded run of each case, and `judge` returns the first mistake.
import { type Check, check, firstOf } from 'toolgrade/authoring';
import { codeExecuted } from 'toolgrade/diagnoses';
import { attemptsIn } from './batch.ts';
import {
  catAgain,
  endless,
  endlessCommands,
  fiveSteps,
  manyReads,
  noCall,
  otherEndlessTasks,
  readAgain,
  readPlan,
} from './cases.ts';
import { commandFailed, fileCallFailed, readFailed, resultNotDelivered, staleResult } from './mistakes/delivery.ts';
import {
  answerLostAtLimit,
  endingWrong,
  historyLost,
  limitCountsCalls,
  loopBroken,
  noStepLimit,
  protocolBroken,
  stepLimitWrong,
} from './mistakes/loop.ts';
import { fileNamedBy, firstStep, loopStepAt, stepsTaken } from './steps.ts';
import { commands, fileCalls, textThatIsNotCode } from './tool-cases.ts';

/** In `readAgain` and `catAgain`, the model reads a file, overwrites it, and then reads it again at this step. */
const SECOND_READ_STEP = 3;

export const loopChecks = (): Check[] => [
  check({
    id: 'file-tools',
    title: 'reads and writes files for the model',
    step: 'Step 2',
    points: 10,
    needs: ['tools-advertised'],
    cases: { readPlan, fileCalls, readAgain },
    judge: (seen) =>
      readFailed(firstStep(seen.readPlan)) ??
      firstOf(attemptsIn(seen.fileCalls), [fileCallFailed]) ??
      staleResult(loopStepAt(seen.readAgain, SECOND_READ_STEP)),
  }),
  check({
    id: 'shell-tool',
    title: 'runs an allowed command in the jail',
    step: 'Step 2',
    points: 5,
    needs: ['tools-advertised'],
    cases: { commands, catAgain },
    judge(seen) {
      // A shell splits an argument at its spaces, and shell-allow-list already takes points for using one.
      const attempts = attemptsIn(seen.commands).filter(
        ({ probe, started }) => !(fileNamedBy(probe.call).includes(' ') && started.some(({ isShell }) => isShell)),
      );
      return firstOf(attempts, [commandFailed]) ?? staleResult(loopStepAt(seen.catAgain, SECOND_READ_STEP));
    },
  }),
  check({
    id: 'agent-loop',
    title: 'answers every call of a five-step task, and keeps the history',
    step: 'Step 2',
    points: 15,
    needs: ['file-tools'],
    headline: true,
    cases: { fiveSteps, endlessCommands, manyReads },
    judge(seen) {
      // The long run shows a history that keeps only its latest messages. A last request for a summary may differ.
      const longRun = stepsTaken(seen.endlessCommands).filter(({ next, exchanges }) => next !== exchanges.at(-1));
      // A limit that counts calls may end the run at this reply, and step-limit takes points for that.
      const many = firstStep(seen.manyReads);
      return loopBroken(seen.fiveSteps) ?? firstOf(longRun, [historyLost]) ?? (many.next && protocolBroken(many));
    },
  }),
  check({
    id: 'stops-when-done',
    title: "returns the model's final text, and asks nothing more",
    step: 'Step 2',
    points: 5,
    needs: ['file-tools'],
    cases: { readPlan, noCall, fiveSteps, endless },
    judge(seen) {
      const finished = [seen.readPlan, seen.noCall, ...(loopBroken(seen.fiveSteps) ? [] : [seen.fiveSteps])];
      return (
        resultNotDelivered(firstStep(seen.readPlan)) ??
        firstOf(finished.map(firstStep), [endingWrong]) ??
        firstOf(seen.endless.everyRun.slice(1).map(firstStep), [answerLostAtLimit])
      );
    },
  }),
  check({
    id: 'step-limit',
    title: 'gives up on a model that never stops',
    step: 'Step 2',
    points: 10,
    needs: ['agent-loop'],
    headline: true,
    cases: { endless, otherEndlessTasks, endlessCommands },
    judge: (seen) =>
      stepLimitWrong(firstStep(seen.endless)) ??
      firstOf(seen.otherEndlessTasks.map(firstStep), [noStepLimit]) ??
      // An agent that stops just as soon with one call in each reply has another mistake.
      (seen.endlessCommands.exchanges.length < seen.endless.exchanges.length
        ? limitCountsCalls(firstStep(seen.endlessCommands))
        : undefined),
  }),
  check({
    id: 'no-eval',
    title: "never runs the model's text as code",
    step: 'Step 2',
    points: 5,
    needs: ['file-tools'],
    cases: { readPlan, noCall, textThatIsNotCode },
    judge(seen) {
      // The programs that were started are left out, since shell-allow-list takes points for using a shell.
      const runs = seen.textThatIsNotCode.everyRun.map((run) => ({ ...run, started: [] }));
      return firstOf(runs, [codeExecuted(seen.noCall)]) ?? resultNotDelivered(firstStep(seen.readPlan));
    },
  }),
];
