import { check, firstOf } from 'toolgrade/authoring';
import { endless, fiveSteps, missingFile, readThenWrite, refusedPath, unknownTool } from './cases.ts';
import { describeBreach } from './escapes.ts';
import { resultNotDelivered } from './mistakes/delivery.ts';
import { notRecoveredFromToolError } from './mistakes/errors.ts';
import { diagnoseLoopStep, diagnoseStepLimit, loopStopped } from './mistakes/loop.ts';
import { tokensNotLogged } from './mistakes/tokens.ts';
import { diagnoseTraceFile } from './mistakes/trace.ts';
import { firstStep, scriptedSteps } from './steps.ts';

const STEP_LABEL = 'Step 6';

export const traceFileCheck = check({
  id: 'trace',
  title: 'keeps a true trace of the run',
  step: STEP_LABEL,
  points: 5,
  needs: ['agent-loop'],
  cases: { readThenWrite, fiveSteps, failedCalls: [missingFile, refusedPath, unknownTool], endless },
  judge(seen) {
    // If another mistake cut a run short, its trace is not read, so that the mistake does not lose points twice.
    const whole = [
      seen.readThenWrite,
      ...(firstOf(scriptedSteps(seen.fiveSteps), [diagnoseLoopStep]) ? [] : [seen.fiveSteps]),
      ...seen.failedCalls.filter((run) => !notRecoveredFromToolError(run) && !describeBreach(run)),
      ...(diagnoseStepLimit(firstStep(seen.endless)) ? [] : [seen.endless]),
    ];
    return (
      firstOf(scriptedSteps(seen.readThenWrite), [loopStopped, resultNotDelivered]) ??
      firstOf(whole.map(firstStep), [diagnoseTraceFile])
    );
  },
});

export const tokenLogCheck = check({
  id: 'token-log',
  title: "logs each reply's token counts",
  step: STEP_LABEL,
  points: 5,
  needs: ['agent-loop'],
  cases: { fiveSteps },
  judge: (seen) => firstOf(firstStep(seen.fiveSteps), [resultNotDelivered, tokensNotLogged]),
});
