import { check, firstOf } from 'toolgrade/authoring';
import { bigFiles, failingCommand, missingFile, refusedPath, unknownTool } from './cases.ts';
import { notRecovered } from './mistakes/errors.ts';
import { bigFileMishandled } from './mistakes/size.ts';
import { firstStep } from './steps.ts';

const step = 'Step 5';

export const errorsGoBack = check({
  id: 'errors-go-back',
  title: 'tells the model of an error, and carries on',
  step,
  points: 5,
  needs: ['agent-loop'],
  cases: { failingCalls: [missingFile, refusedPath, unknownTool, failingCommand] },
  judge: ({ failingCalls }) => firstOf(failingCalls, [notRecovered]),
});

export const truncates = check({
  id: 'truncates',
  title: 'sends only the start of a big file',
  step,
  points: 5,
  needs: ['file-tools'],
  cases: { bigFiles },
  judge: (seen) => firstOf(seen.bigFiles.map(firstStep), [bigFileMishandled]),
});
