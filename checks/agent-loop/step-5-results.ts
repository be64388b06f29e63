import { check, firstOf } from 'toolgrade/authoring';
import { bigFiles, failingCommand, missingFile, refusedPath, unknownTool } from './cases.ts';
import { notRecoveredFromToolError } from './mistakes/errors.ts';
import { bigFileMishandled } from './mistakes/size.ts';
import { firstStep } from './steps.ts';

const STEP_LABEL = 'Step 5';

export const errorsGoBack = check({
  id: 'errors-go-back',
  title: 'tells the model of an error, and carries on',
  step: STEP_LABEL,
  points: 5,
  needs: ['agent-loop'],
  cases: { failingCalls: [missingFile, refusedPath, unknownTool, failingCommand] },
  judge: ({ failingCalls }) => firstOf(failingCalls, [notRecoveredFromToolError]),
});

export const truncationCheck = check({
  id: 'truncates',
  title: 'sends only the start of a big file',
  step: STEP_LABEL,
  points: 5,
  needs: ['file-tools'],
  cases: { bigFiles },
  judge: (seen) => firstOf(seen.bigFiles.map(firstStep), [bigFileMishandled]),
});
