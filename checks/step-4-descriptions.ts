import { check, passed } from './check.ts';
import { descriptionIsPoor, isWritten } from './diagnoses/schema.ts';
import { weatherSchema } from './step-1-tool.ts';

export const clearDescriptions = check({
  id: 'clear-descriptions',
  title: 'the tools and their parameters are described',
  step: 'Step 4',
  points: 5,
  needs: [weatherSchema],
  about: 'weatherSchema',
  judge: (evidence) =>
    descriptionIsPoor(evidence, 'weatherSchema') ??
    (isWritten(evidence, 'timeSchema') ? descriptionIsPoor(evidence, 'timeSchema') : undefined) ??
    passed(),
});
