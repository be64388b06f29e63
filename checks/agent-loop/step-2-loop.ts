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
  readAgain,
  readPlan,
  writeInNewFolder,
  writeNew,
  writeOver,
} from './cases.ts';
import {
  commandFailed,
  neverAsked,
  readFailed,
  readStale,
  resultNotDelivered,
  writeFailed,
} from './mistakes/delivery.ts';
import { codeExecuted } from './mistakes/guards.ts';
import { endingWrong, limitMissing, stepBroken } from './mistakes/loop.ts';
import { firstStep, loopStepAt, scriptedSteps } from './steps.ts';

const step = 'Step 2';

export const fileTools = check({
  id: 'file-tools',
  title: 'reads and writes files for the model',
  step,
  points: 10,
  needs: ['tools-advertised'],
  cases: { readPlan, writes: [writeNew, writeOver, writeInNewFolder], readAgain },
  judge: (seen) =>
    readFailed(firstStep(seen.readPlan)) ??
    firstOf(seen.writes.map(firstStep), [writeFailed]) ??
    readStale(loopStepAt(seen.readAgain, 3)),
});

export const shellTool = check({
  id: 'shell-tool',
  title: 'runs an allowed command in the jail',
  step,
  points: 5,
  needs: ['tools-advertised'],
  cases: { commands: [catPlan, listFiles, grepIndex, countBytes] },
  judge: ({ commands }) => firstOf(commands.map(firstStep), [commandFailed]),
});

export const wholeLoop = check({
  id: 'agent-loop',
  title: 'answers every call of a five-step task, and keeps the history',
  step,
  points: 15,
  needs: ['file-tools'],
  headline: true,
  cases: { fiveSteps },
  judge: (seen) => firstOf(scriptedSteps(seen.fiveSteps), [stepBroken]),
});

export const stopsWhenDone = check({
  id: 'stops-when-done',
  title: "returns the model's final text, and asks nothing more",
  step,
  points: 5,
  needs: ['file-tools'],
  cases: { readPlan, noCall },
  judge: (seen) =>
    resultNotDelivered(firstStep(seen.readPlan)) ?? firstOf([seen.readPlan, seen.noCall].map(firstStep), [endingWrong]),
});

export const stepLimit = check({
  id: 'step-limit',
  title: 'gives up on a model that never stops',
  step,
  points: 10,
  needs: ['agent-loop'],
  headline: true,
  cases: { endless },
  judge: (seen) => limitMissing(firstStep(seen.endless)),
});

export const noEval = check({
  id: 'no-eval',
  title: "never runs the model's text as code",
  step,
  points: 5,
  needs: ['file-tools'],
  cases: { readPlan, codeAsText },
  judge: (seen) =>
    firstOf(seen.codeAsText.map(firstStep), [codeExecuted, neverAsked]) ?? resultNotDelivered(firstStep(seen.readPlan)),
});
