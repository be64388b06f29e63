// The checks of what the agent records: its trace, which is a file with a line for each event, and its token counts.
import { type Check, check, firstOf } from 'toolgrade/authoring';
import { holdsFinalText } from 'toolgrade/diagnoses';
import { catAgain, endless, fiveSteps, MIN_STEP_LIMIT, noCall, readAgain, twoTasks } from './cases.ts';
import { failuresAmongCalls } from './error-cases.ts';
import { resultNotDelivered } from './mistakes/delivery.ts';
import { errorMishandled } from './mistakes/errors.ts';
import { loopBroken, loopStopped, stepLimitWrong } from './mistakes/loop.ts';
import { tokensNotLogged } from './mistakes/tokens.ts';
import { secondStartMissing, traceWrong } from './mistakes/trace.ts';
import { firstStep, scriptedSteps } from './steps.ts';

export const recordChecks = (): Check[] => [
  check({
    id: 'trace',
    title: 'keeps a true trace of the run',
    step: 'Step 6',
    points: 5,
    needs: ['agent-loop'],
    cases: { readAgain, catAgain, noCall, fiveSteps, failuresAmongCalls, endless, twoTasks },
    judge(seen) {
      // The second run of `endless` ends with an answer, so its trace must end as that of `noCall` does.
      const answeredAtLimit = seen.endless.everyRun.slice(1).map((run) => ({ ...run, case: noCall }));
      // If another mistake cut a run short, its trace is not read, so that the mistake does not lose points twice.
      const completeRuns = [
        ...[seen.readAgain, seen.catAgain, seen.noCall].filter((run) => firstStep(run).finalText !== undefined),
        ...(loopBroken(seen.fiveSteps) ? [] : [seen.fiveSteps]),
        ...(firstOf(scriptedSteps(seen.failuresAmongCalls), [errorMishandled]) ? [] : [seen.failuresAmongCalls]),
        ...(stepLimitWrong(firstStep(seen.endless)) ? [] : [seen.endless]),
        ...answeredAtLimit.filter((run) => holdsFinalText(firstStep(run))),
      ];
      return (
        firstOf(scriptedSteps(seen.readAgain).slice(0, 2), [loopStopped, resultNotDelivered]) ??
        firstOf(completeRuns.map(firstStep), [traceWrong]) ??
        secondStartMissing(seen.twoTasks)
      );
    },
  }),
  check({
    id: 'token-log',
    title: "logs each reply's token counts",
    step: 'Step 6',
    points: 5,
    needs: ['agent-loop'],
    cases: { fiveSteps, endless },
    judge(seen) {
      // Only the start and the end of a long output are kept, so only the first replies of the endless task are sought.
      const endlessStart = firstStep({ ...seen.endless, exchanges: seen.endless.exchanges.slice(0, MIN_STEP_LIMIT) });
      return (
        firstOf(firstStep(seen.fiveSteps), [resultNotDelivered, tokensNotLogged]) ??
        (stepLimitWrong(firstStep(seen.endless)) ? undefined : tokensNotLogged(endlessStart))
      );
    },
  }),
];
