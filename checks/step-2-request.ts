import { check, passed } from './check.ts';
import { questionMissing, requestFaulty } from './diagnoses/request.ts';
import { inTrips } from './diagnoses/trip.ts';
import { weatherSchema } from './step-1-tool.ts';

export const toolRequest = check({
  id: 'tool-request',
  title: 'the first request carries the question and advertises the tool',
  step: 'Step 2',
  points: 5,
  needs: [weatherSchema],
  about: 'ollama',
  judge: (evidence) => inTrips(evidence, ['tokyo', 'reykjavik'], [requestFaulty, questionMissing]) ?? passed(),
});
