import { check, firstOf, questionMissing, requestFaulty } from 'toolgrade/authoring';
import { readPlan, TOOL_NAMES } from './cases.ts';
import { schemasWrong } from './mistakes/schemas.ts';
import { firstStep } from './steps.ts';

export const toolsAdvertisedCheck = check({
  id: 'tools-advertised',
  title: 'sends the task and three valid schemas',
  step: 'Step 1',
  points: 5,
  cases: { opening: { ...readPlan, model: { ...readPlan.model, tools: TOOL_NAMES } } },
  judge: ({ opening }) => firstOf(firstStep(opening), [requestFaulty, questionMissing, schemasWrong]),
});
