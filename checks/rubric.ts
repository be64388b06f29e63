import type { Check } from './check.ts';
import { liveAnthropic, liveRoundtrip, liveTime, liveTokenDelta } from './live.ts';
import { reflection } from './reflection.ts';
import { registryDispatch, weatherSchema, weatherTool } from './step-1-tool.ts';
import { toolRequest } from './step-2-request.ts';
import { finalAnswer, noEval, toolResult, toolRun } from './step-3-roundtrip.ts';
import { timeAccurate, timeRoundtrip, timeTool } from './step-3-time.ts';
import { clearDescriptions } from './step-4-descriptions.ts';
import { leanResult, tokenDelta } from './step-5-chatty.ts';
import { anthropicRoundtrip } from './step-6-anthropic.ts';
import { badArguments, noTool, oneDispatcher, twoTools } from './stretch.ts';

/** Every check, in lab order. A check comes after the ones that it needs. */
export const RUBRIC: Check[] = [
  ...[weatherTool, weatherSchema, registryDispatch],
  toolRequest,
  ...[toolRun, noEval, toolResult, finalAnswer],
  ...[timeTool, timeAccurate, timeRoundtrip],
  clearDescriptions,
  ...[tokenDelta, leanResult],
  anthropicRoundtrip,
  ...[twoTools, badArguments, noTool, oneDispatcher],
  reflection,
  ...[liveRoundtrip, liveTime, liveTokenDelta, liveAnthropic],
];
