import { type Check, check, firstOf, questionMissing, requestFaulty } from 'toolgrade/authoring';
import { opening } from './cases.ts';
import { schemasWrong } from './mistakes/schemas.ts';
import { firstStep } from './steps.ts';

export const toolsAdvertisedCheck: Check = check({
  id: 'tools-advertised',
  title: 'sends the task and three valid schemas',
  step: 'Step 1',
  points: 5,
  cases: { opening },
  judge: (seen) => firstOf(firstStep(seen.opening), [requestFaulty, questionMissing, schemasWrong]),
});
