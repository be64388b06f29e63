import { check, firstOf } from 'toolgrade/authoring';
import {
  bigFiles,
  bigOutputs,
  catPlan,
  failingCommand,
  folderAsFile,
  missingArgument,
  missingFile,
  refusedPath,
  refusedProgram,
  silentCommand,
  unknownTool,
} from './cases.ts';
import { failureLooksLikeSuccess, notRecoveredFromToolError } from './mistakes/errors.ts';
import { bigFileMishandled, notTruncated } from './mistakes/size.ts';
import { firstStep } from './steps.ts';

const STEP_LABEL = 'Step 5';

export const errorsGoBackCheck = check({
  id: 'errors-go-back',
  title: 'tells the model of an error, and carries on',
  step: STEP_LABEL,
  points: 5,
  needs: ['agent-loop'],
  cases: {
    failingCalls: [missingFile, refusedPath, unknownTool, folderAsFile, missingArgument, refusedProgram],
    failingCommand,
    silentCommand,
    catPlan,
  },
  judge: (seen) =>
    firstOf([...seen.failingCalls, seen.failingCommand], [notRecoveredFromToolError]) ??
    failureLooksLikeSuccess(firstStep(seen.catPlan), firstStep(seen.silentCommand))(firstStep(seen.failingCommand)),
});

export const truncationCheck = check({
  id: 'truncates',
  title: 'sends only the start of a big result',
  step: STEP_LABEL,
  points: 5,
  needs: ['file-tools'],
  cases: { bigFiles, bigOutputs },
  judge: (seen) =>
    firstOf(seen.bigFiles.map(firstStep), [bigFileMishandled]) ??
    firstOf(seen.bigOutputs.map(firstStep), [notTruncated]),
});
