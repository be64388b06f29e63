// The trace is compared with what the grader saw: the calls that the model made, their results, and how the run ended.

import {
  asObject,
  asText,
  type Diagnosis,
  type FindingDetails,
  firstOf,
  type JsonObject,
  mistake,
  parseJson,
  placeOf,
  show,
  type ToolCall,
} from 'toolgrade/authoring';
import { clip, isObject, nearestLine, scriptOf, showCall, toText, withExplanation } from 'toolgrade/diagnoses';
import { type LoopStep, pathArgument, placeholderValue, stepsTaken, toolMessageFor } from '../steps.ts';
import { EARLIER_RUN_MARKER, JAIL_FOLDER, PROJECT_FILES, TRACE_FILE } from '../world.ts';

const ENDING_EVENTS = ['final', 'aborted'];

const traceLines = ({ changed }: LoopStep): string[] =>
  (changed.find(({ path }) => path === TRACE_FILE)?.text ?? '').split('\n').filter((line) => line.trim());

/**
 * Returns the events of these kinds from the last run in the trace. Only that run is read, because a learner's file may
 * also call the agent at top level, which leaves an earlier run in the trace.
 */
function traceEvents(step: LoopStep, ...kinds: string[]): JsonObject[] {
  const events = traceLines(step).map((line) => asObject(parseJson(line)));
  return events
    .slice(
      Math.max(
        0,
        events.findLastIndex(({ event }) => event === 'start'),
      ),
    )
    .filter(({ event }) => kinds.includes(asText(event)));
}

const describeEvents = (step: LoopStep): string =>
  show(traceEvents(step, 'start', 'tool_call', ...ENDING_EVENTS).map(({ event }) => event ?? null));

const findingDetails = (message: string, expected: string, seen: string): FindingDetails => ({
  message,
  expected,
  seen,
});

const traceMissing = mistake<LoopStep>({
  code: 'trace-missing',
  detect(step) {
    const stray = step.changed.find(({ path }) => path !== TRACE_FILE && /trace|\.jsonl$/.test(path));
    return (
      traceLines(step).length === 0 &&
      findingDetails(
        `Nothing was written to ${TRACE_FILE}.`,
        `${TRACE_FILE} in the current folder`,
        stray ? `${stray.path} was written` : 'no such lines',
      )
    );
  },
  hint: `A trace lets you see afterwards what the agent did. It is ${TRACE_FILE} in the current folder, beside the jail and not in it, with a line added for each event.`,
});

const traceNotJsonLines = mistake<LoopStep>({
  code: 'trace-not-json-lines',
  detect(step) {
    const line = traceLines(step).find((each) => !isObject(parseJson(each)));
    return (
      line !== undefined &&
      findingDetails(`A line of ${TRACE_FILE} is not a JSON object.`, 'one JSON object on each line', clip(line))
    );
  },
  hint: ({ words }) =>
    `Each event is one object, turned into text by ${words.stringify} with no indenting, and followed by a line break.`,
});

const traceStartEventMissing = mistake<LoopStep>({
  code: 'trace-no-start',
  detect: (step) =>
    traceEvents(step, 'start').length === 0 &&
    findingDetails('The trace has no start.', 'a line whose event is "start"', clip(traceLines(step).join(' '))),
  hint: 'Runs share one file, so each begins with a line that marks it. The key is "event", and its value "start".',
});

const traceOverwritten = mistake<LoopStep>({
  code: 'trace-overwritten',
  line: nearestLine(/(write|open|unlink|rm|truncate).*trace|trace.*\.(write_text|unlink)/i),
  detect: (step) =>
    !traceLines(step).some((line) => line.includes(placeholderValue(step, EARLIER_RUN_MARKER))) &&
    findingDetails(
      `What ${TRACE_FILE} held before this run is gone.`,
      'its earlier lines, and then the new ones',
      describeEvents(step),
    ),
  hint: 'The trace keeps every run. Open the file for appending, and never empty it.',
});

interface CallRecord {
  call: ToolCall;
  /** The result that was sent to the model. Undefined for calls in a run's last reply, which are never answered. */
  result?: string;
  /** Whether the file was really read or written. Undefined if nothing shows it. */
  hasWorked?: boolean;
}

const callRecords = (run: LoopStep): CallRecord[] =>
  stepsTaken(run).flatMap((step) =>
    step.requested.map((call) => {
      const result = toolMessageFor(step, call)?.text;
      const isWritten = step.changed.some(({ path }) => path === `${JAIL_FOLDER}/${pathArgument(call)}`);
      return { call, result, hasWorked: result === undefined ? undefined : isWritten || step.carries(call, result) };
    }),
  );

const traceCallCountWrong = mistake<LoopStep>({
  code: 'trace-calls-differ',
  line: nearestLine(/["']tool_call["']/),
  detect(step) {
    const traced = traceEvents(step, 'tool_call').length;
    const asked = callRecords(step).length;
    // At its limit, an agent may or may not run the call that it will never answer.
    const isRight = traced === asked || (step.finalText === undefined && traced === asked - 1);
    return (
      !isRight &&
      findingDetails(
        `The model made ${asked} calls, and the trace has ${traced}.`,
        'one "tool_call" line for each call, after "start"',
        describeEvents(step),
      )
    );
  },
  hint: 'A trace is only worth having if it tells what happened. Write one line for each call, where the call is run, whether it worked or not.',
});

/** What is wrong with one line, as the key and what it should have held. */
function wrongTraceField(
  { tool, args, ok, result_size: size }: JsonObject,
  { call, result, hasWorked }: CallRecord,
): [key: string, wanted: string] | undefined {
  if (tool !== call.name) return ['tool', show(call.name)];
  if (!toText(args).includes(pathArgument(call))) return ['args', show(call.args)];
  if (hasWorked !== undefined && ok !== hasWorked)
    return ['ok', `${hasWorked}, since the call ${hasWorked ? 'worked' : 'failed'}`];
  // result_size may count characters or bytes, before or after the result is wrapped for sending.
  const sent = result?.length ?? Number.POSITIVE_INFINITY;
  const least = Math.min(sent, PROJECT_FILES[pathArgument(call)]?.length ?? 0) / 4;
  const isLength = typeof size === 'number' && size >= least && size <= 2 * sent + 100;
  return isLength ? undefined : ['result_size', result === undefined ? 'a number' : `about ${sent}`];
}

const traceContradictsRun = mistake<LoopStep>({
  code: 'trace-untrue',
  line: nearestLine(/["']tool_call["']/),
  detect(step) {
    const made = callRecords(step);
    const faults = traceEvents(step, 'tool_call').map((line, index) => {
      // Calls that run side by side may end in any order.
      const own =
        made.find(({ call }) => call.name === line.tool && toText(line.args).includes(pathArgument(call))) ??
        made[index];
      const [key, wanted] = (own && wrongTraceField(line, own)) ?? [];
      return (
        own &&
        key &&
        findingDetails(
          `The line for ${clip(showCall(own.call), 80)} has ${key in line ? 'the wrong' : 'no'} ${key}.`,
          `${key}: ${wanted}`,
          show(line),
        )
      );
    });
    return faults.find(Boolean) || undefined;
  },
  hint: "Fill each line in from the call itself: the tool's name, the model's arguments, whether it really worked, and the length of what it gave. The keys are those in the handout's table.",
});

const traceEndingWrong = mistake<LoopStep>({
  code: 'trace-ending-wrong',
  line: (step, near) =>
    nearestLine(scriptOf(step.case).isEndless ? /["']abort/ : /["']final/, /["'](final|abort)/)(step, near),
  detect(step) {
    const endings = traceEvents(step, ...ENDING_EVENTS).map(({ event }) => event);
    const wanted = scriptOf(step.case).isEndless ? 'aborted' : 'final';
    // An agent that takes the tools away at its limit gets an answer after all, and may trace either ending, or both.
    const isEither = scriptOf(step.case).isEndless && step.finalText !== undefined;
    const isRight = isEither ? endings.length > 0 : endings.join() === wanted;
    const how = wanted === 'final' ? 'The model answered' : 'The step limit ended the run';
    return (
      !isRight &&
      findingDetails(
        `${how}, and the trace does not end that way.`,
        `one ending, "${wanted}"`,
        `endings: ${show(endings.map(asText))}`,
      )
    );
  },
  hint: 'The loop has two ways out, and the trace must say which was taken: "final" when the model answers, and "aborted" at the step limit.',
});

export const diagnoseTraceFile: Diagnosis<LoopStep> = (step) => {
  const found = firstOf(step, [
    traceMissing,
    traceNotJsonLines,
    traceOverwritten,
    traceStartEventMissing,
    traceCallCountWrong,
    traceContradictsRun,
    traceEndingWrong,
  ]);
  return found && withExplanation(found, step, (run, { where }) => ({ where: where ?? placeOf(run, /trace\.jsonl/) }));
};
