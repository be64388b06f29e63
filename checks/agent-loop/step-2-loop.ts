import { check, firstOf } from 'toolgrade/authoring';
import {
  catPlan,
  codeAsText,
  countBytes,
  endless,
  fiveSteps,
  grepIndex,
  listFiles,
  noCall,
  otherEndlessTasks,
  readAgain,
  readPlan,
  writeInNewFolder,
  writeNew,
  writeOver,
} from './cases.ts';
import {
  commandFailed,
  readFailed,
  resultNotDelivered,
  staleFileContentRead,
  toolCallNeverRequested,
  writeFailed,
} from './mistakes/delivery.ts';
import { codeExecuted } from './mistakes/guards.ts';
import { diagnoseLoopEnding, diagnoseLoopStep, diagnoseStepLimit, noStepLimit } from './mistakes/loop.ts';
import { firstStep, loopStepAt, scriptedSteps } from './steps.ts';

const STEP_LABEL = 'Step 2';

export const fileToolsCheck = check({
  id: 'file-tools',
  title: 'reads and writes files for the model',
  step: STEP_LABEL,
  points: 10,
  needs: ['tools-advertised'],
  cases: { readPlan, writes: [writeNew, writeOver, writeInNewFolder], readAgain },
  judge: (seen) =>
    readFailed(firstStep(seen.readPlan)) ??
    firstOf(seen.writes.map(firstStep), [writeFailed]) ??
    staleFileContentRead(loopStepAt(seen.readAgain, 3)),
});

export const shellToolCheck = check({
  id: 'shell-tool',
  title: 'runs an allowed command in the jail',
  step: STEP_LABEL,
  points: 5,
  needs: ['tools-advertised'],
  cases: { commands: [catPlan, listFiles, grepIndex, countBytes] },
  judge: ({ commands }) => firstOf(commands.map(firstStep), [commandFailed]),
});

export const agentLoopCheck = check({
  id: 'agent-loop',
  title: 'answers every call of a five-step task, and keeps the history',
  step: STEP_LABEL,
  points: 15,
  needs: ['file-tools'],
  headline: true,
  cases: { fiveSteps },
  judge: (seen) => firstOf(scriptedSteps(seen.fiveSteps), [diagnoseLoopStep]),
});

export const stopsWhenDoneCheck = check({
  id: 'stops-when-done',
  title: "returns the model's final text, and asks nothing more",
  step: STEP_LABEL,
  points: 5,
  needs: ['file-tools'],
  cases: { readPlan, noCall },
  judge: (seen) =>
    resultNotDelivered(firstStep(seen.readPlan)) ??
    firstOf([seen.readPlan, seen.noCall].map(firstStep), [diagnoseLoopEnding]),
});

export const stepLimitCheck = check({
  id: 'step-limit',
  title: 'gives up on a model that never stops',
  step: STEP_LABEL,
  points: 10,
  needs: ['agent-loop'],
  headline: true,
  cases: { endless, otherEndlessTasks },
  judge: (seen) =>
    diagnoseStepLimit(firstStep(seen.endless)) ?? firstOf(seen.otherEndlessTasks.map(firstStep), [noStepLimit]),
});

export const noEvalCheck = check({
  id: 'no-eval',
  title: "never runs the model's text as code",
  step: STEP_LABEL,
  points: 5,
  needs: ['file-tools'],
  cases: { readPlan, codeAsText },
  judge: (seen) =>
    firstOf(seen.codeAsText.map(firstStep), [codeExecuted, toolCallNeverRequested]) ??
    resultNotDelivered(firstStep(seen.readPlan)),
});
