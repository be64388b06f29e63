// Reads a recorded run (`Seen`) as the steps of a loop. Each step is a round-trip (`Trip`), so the protocol's diagnoses
// apply to every one: `requested` has the model's calls, and `results` the tool messages that `next` sent back.

import {
  asList,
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
import { clip, repliesOf, START_FOLDER, scriptedCalls, showCall } from 'toolgrade/diagnoses';
import { JAIL_FOLDER, laterMarkerForFile, markerTextForFile, PROJECT_FILES } from './world.ts';

export interface LoopStep extends Trip {
  /** Counts from 1. */
  number: number;
  /** What a report says was tried, if that is only a part of the case. */
  input?: string;
}

/** Replaces each ⟦placeholder⟧ in `text` with the value that it had in this run. */
export const filledIn = ({ planted }: Seen, text: string): string =>
  text.replace(/⟦[^⟧]+⟧/g, (placeholder) => (placeholder in planted && planted[placeholder]) || placeholder);

/** The file that a call is about: its path, or the last word of its command. */
export const fileNamedBy = ({ args }: Pick<ToolCall, 'args'>): string =>
  asText(asObject(args).path ?? asList(asObject(args).command).at(-1));

/** The random words that the file of a call holds in this run. */
export const markersFor = (seen: Seen, call: ToolCall): string[] =>
  [markerTextForFile, laterMarkerForFile]
    .map((markerFor) => markerFor(fileNamedBy(call)))
    .filter((marker) => marker in seen.planted)
    .map((marker) => filledIn(seen, marker));

/** A text `carries` the result of a call if it has all of the random words in that call's file. */
export function loopStepAt(seen: Seen<ConverseCase>, number: number): LoopStep {
  function carries(call: ToolCall, text: string): boolean {
    const markers = markersFor(seen, call);
    return markers.length > 0 && markers.every((marker) => text.includes(marker));
  }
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

/** A step's first read of one of the project's files whose own result is not that file's text. */
export const misansweredRead = (step: LoopStep): ToolCall | undefined =>
  step.requested
    .filter((call) => call.name === 'read_file' && fileNamedBy(call) in PROJECT_FILES)
    .find((call) => !step.carries(call, toolMessageFor(step, call)?.text ?? ''));

/**
 * What the model was told in answer to a step's calls, or undefined if no such request got through. It overlooks wrong roles
 * and ids, so that those cost the points of one check only.
 */
export function textSentBack({ next, turns, results }: Trip): string | undefined {
  const answers = results.length > 0 ? results : turns.filter(({ calls }) => calls.length === 0);
  return replyOf(next) && answers.length > 0 ? answers.map(({ text }) => text).join('\n') : undefined;
}

export const resultText = (step: Trip): string => textSentBack(step) ?? '';

/** What the run left in the file that a call names, if it changed that file. */
export const textWrittenBy = ({ changed }: Seen, call: ToolCall | undefined): string | undefined =>
  changed.find(({ path }) => call && path === `${JAIL_FOLDER}/${fileNamedBy(call).replace(/^\.\//, '')}`)?.text;

/**
 * Replaces the program's working directory with "…". That path differs on each grading and means nothing to learners.
 */
export const hideWorkingDirectoryPath = (seen: Seen, text: string): string =>
  text.replaceAll(filledIn(seen, START_FOLDER), '…');

export const describeCalls = (step: Trip): string =>
  hideWorkingDirectoryPath(step, step.requested.map(showCall).join(' and '));

export const quoteForReport = (seen: Seen, text: string, length = 200): string =>
  JSON.stringify(clip(hideWorkingDirectoryPath(seen, text), length));

export const totalInputTokens = (seen: Seen): number =>
  repliesOf(seen).reduce((sum, { inputTokens }) => sum + inputTokens, 0);
