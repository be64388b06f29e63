// Reads a run as the steps of a loop. Each step is a round-trip, so the protocol's diagnoses apply to every one.

import {
  asObject,
  asText,
  type ConverseCase,
  type Message,
  replyOf,
  type Seen,
  type ToolCall,
  type Trip,
  tripOf,
} from 'toolgrade/authoring';
import { clip, repliesOf, START_FOLDER, scriptedCalls } from 'toolgrade/diagnoses';
import { markerTextForFile } from './world.ts';

export interface LoopStep extends Trip {
  /** Counts from 1. */
  number: number;
}

/** Returns the value that replaced a placeholder in this run, or the given text unchanged if nothing replaced it. */
export const placeholderValue = ({ planted }: Seen, placeholder: string): string =>
  (placeholder in planted && planted[placeholder]) || placeholder;

export const pathArgument = ({ args }: Pick<ToolCall, 'args'>): string => asText(asObject(args).path);

export function loopStepAt(seen: Seen<ConverseCase>, number: number): LoopStep {
  const carries = (call: ToolCall, text: string): boolean =>
    text.includes(placeholderValue(seen, markerTextForFile(pathArgument(call))));
  return { ...tripOf(seen, number - 1), number, carries };
}

export const firstStep = (seen: Seen<ConverseCase>): LoopStep => loopStepAt(seen, 1);

/** The steps in which the scripted model would ask for tools, whether or not the agent got that far. */
export const scriptedSteps = (seen: Seen<ConverseCase>): LoopStep[] =>
  scriptedCalls(seen.case).map((_, index) => loopStepAt(seen, index + 1));

/** The steps in which the model really asked for tools. */
export const stepsTaken = (seen: Seen<ConverseCase>): LoopStep[] =>
  seen.exchanges.map((_, index) => loopStepAt(seen, index + 1)).filter(({ requested }) => requested.length > 0);

/** The message that answers a call. Where results carry no ids, their order pairs them. */
export const toolMessageFor = ({ requested, results }: Trip, call: ToolCall): Message | undefined =>
  results.find(({ callId }) => callId === call.id) ?? results[requested.indexOf(call)];

/**
 * What the model was told in answer to a step's calls, or undefined if no such request got through. It overlooks wrong roles
 * and ids, so that those cost the points of one check only.
 */
export function textSentBack({ next, turns, results }: Trip): string | undefined {
  const answers = results.length > 0 ? results : turns.filter(({ calls }) => calls.length === 0);
  return replyOf(next) && answers.length > 0 ? answers.map(({ text }) => text).join('\n') : undefined;
}

/**
 * Replaces the program's working directory with "…". That path differs on each grading and means nothing to learners.
 */
export const hideWorkingDirectoryPath = (seen: Seen, text: string): string =>
  text.replaceAll(placeholderValue(seen, START_FOLDER), '…');

export const quoteForReport = (seen: Seen, text: string, length = 200): string =>
  JSON.stringify(clip(hideWorkingDirectoryPath(seen, text), length));

export const totalInputTokens = (seen: Seen): number =>
  repliesOf(seen).reduce((sum, { inputTokens }) => sum + inputTokens, 0);
