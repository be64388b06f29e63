import { check, firstOf } from 'toolgrade/authoring';
import { endless, fiveSteps, missingFile, readThenWrite } from './cases.ts';
import { resultNotDelivered } from './mistakes/delivery.ts';
import { notRecovered } from './mistakes/errors.ts';
import { limitMissing, loopStopped, stepBroken } from './mistakes/loop.ts';
import { tokensNotLogged } from './mistakes/tokens.ts';
import { traceWrong } from './mistakes/trace.ts';
import { firstStep, scriptedSteps } from './steps.ts';

const step = 'Step 6';

export const trace = check({
  id: 'trace',
  title: 'keeps a true trace of the run',
  step,
  points: 5,
  needs: ['agent-loop'],
  cases: { readThenWrite, fiveSteps, missingFile, endless },
  judge(seen) {
    // A run that another mistake has cut short is that mistake's to pay for, so its trace is not read.
    const whole = [
      seen.readThenWrite,
      ...(firstOf(scriptedSteps(seen.fiveSteps), [stepBroken]) ? [] : [seen.fiveSteps]),
      ...(notRecovered(seen.missingFile) ? [] : [seen.missingFile]),
      ...(limitMissing(firstStep(seen.endless)) ? [] : [seen.endless]),
    ];
    return (
      firstOf(scriptedSteps(seen.readThenWrite), [loopStopped, resultNotDelivered]) ??
      firstOf(whole.map(firstStep), [traceWrong])
    );
  },
});

export const tokenLog = check({
  id: 'token-log',
  title: "logs each reply's token counts",
  step,
  points: 5,
  needs: ['agent-loop'],
  cases: { fiveSteps },
  judge: (seen) => firstOf(firstStep(seen.fiveSteps), [resultNotDelivered, tokensNotLogged]),
});
