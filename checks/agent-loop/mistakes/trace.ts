// The trace is the agent's own log, with a line of JSON for each event. It is compared with what the grader saw: the
// calls that the model made, their results, and how the run ended. Each `row` declares one mistake.
import {
  anyOf,
  asList,
  asObject,
  asText,
  type JsonObject,
  parseJson,
  type Seen,
  show,
  type ToolCall,
} from 'toolgrade/authoring';
import { clip, isObject, mistakeOfRow, scriptOf, showCall, toText } from 'toolgrade/diagnoses';
import { fileNamedBy, filledIn, type LoopStep, stepsTaken, textWrittenBy, toolMessageFor } from '../steps.ts';
import { EARLIER_RUN_MARKER, EMPTY_FILE, PROJECT_FILES, TRACE_FILE } from '../world.ts';
import { row } from './row.ts';

const ENDING_EVENTS = ['final', 'aborted'];

const traceLines = ({ changed }: Seen): string[] =>
  (changed.find(({ path }) => path === TRACE_FILE)?.text ?? '').split('\n').filter((line) => line.trim());

const allEvents = (seen: Seen): JsonObject[] => traceLines(seen).map((line) => asObject(parseJson(line)));

/**
 * Returns the events of these kinds from the last run in the trace. Only that run is read, because a learner's file may
 * also call the agent at top level, which leaves an earlier run in the trace.
 */
function traceEvents(step: LoopStep, ...kinds: string[]): JsonObject[] {
  const events = allEvents(step);
  const start = events.findLastIndex(({ event }) => event === 'start');
  return events.slice(Math.max(0, start)).filter(({ event }) => kinds.includes(asText(event)));
}

const describeEvents = (step: LoopStep): string =>
  show(traceEvents(step, 'start', 'tool_call', ...ENDING_EVENTS).map(({ event }) => event ?? null));

interface CallRecord {
  call: ToolCall;
  stepNumber: number;
  /** The result that was sent to the model. Undefined for calls in a run's last reply, which are never answered. */
  result?: string;
  /** Undefined if nothing shows whether it worked, or if it started a program that failed, where either value will do. */
  hasWorked?: boolean;
}

function hasWorked(step: LoopStep, call: ToolCall, result: string | undefined): boolean | undefined {
  if (result === undefined || fileNamedBy(call) === EMPTY_FILE) return undefined;
  // If a write that failed is taken for one that worked, errors-go-back takes points for that.
  if (call.name === 'write_file') return textWrittenBy(step, call) === undefined ? undefined : true;
  // A file that was written over no longer has its marker, and a listed program may have run and failed.
  const isUnknown = textWrittenBy(step, call) !== undefined || asList(asObject(call.args).command)[0] === 'cat';
  return step.carries(call, result) || (isUnknown ? undefined : false);
}

const callRecords = (run: LoopStep): CallRecord[] =>
  stepsTaken(run).flatMap((step) =>
    step.requested.map((call) => {
      const result = toolMessageFor(step, call)?.text;
      return { call, stepNumber: step.number, result, hasWorked: hasWorked(step, call, result) };
    }),
  );

/** What is wrong with one line, as the key and what it should have held. */
function wrongTraceField(
  { tool, args, ok, result_size: size }: JsonObject,
  { call, result, hasWorked }: CallRecord,
): { key: string; wanted: string } | undefined {
  if (tool !== call.name) return { key: 'tool', wanted: show(call.name) };
  // A long argument may be cut short, so only the names and the file are looked for.
  if (![...Object.keys(asObject(call.args)), fileNamedBy(call)].every((word) => toText(args).includes(word)))
    return { key: 'args', wanted: show(call.args) };
  if (hasWorked !== undefined && ok !== hasWorked)
    return { key: 'ok', wanted: `${hasWorked}, since the call ${hasWorked ? 'worked' : 'failed'}` };
  // result_size may count characters or bytes, before or after the result is wrapped, so the bounds are loose.
  const sent = result?.length ?? Number.POSITIVE_INFINITY;
  const least = hasWorked ? Math.min(sent, PROJECT_FILES[fileNamedBy(call)]?.length ?? 0) / 4 : 0;
  const isPlausible = typeof size === 'number' && size >= least && size <= 2 * sent + 100;
  return isPlausible ? undefined : { key: 'result_size', wanted: result === undefined ? 'a number' : `about ${sent}` };
}

/** The calls of one reply may run side by side and end in any order, so a line may tell of any call of its step. */
function untrueLine(step: LoopStep): { line: JsonObject; call: ToolCall; key: string; wanted: string } | undefined {
  const unmatched = callRecords(step);
  for (const line of traceEvents(step, 'tool_call')) {
    const matchIndex = unmatched.findIndex(
      ({ call, stepNumber }) =>
        stepNumber === unmatched[0]?.stepNumber &&
        call.name === line.tool &&
        toText(line.args).includes(fileNamedBy(call)),
    );
    // A line that matches no call is compared with the earliest one that is left.
    const [record] = unmatched.splice(Math.max(0, matchIndex), 1);
    const fault = record && wrongTraceField(line, record);
    if (fault) return { line, call: record.call, ...fault };
  }
  return undefined;
}

const isEndless = (step: LoopStep): boolean => Boolean(scriptOf(step.case).isEndless);
const wantedEnding = (step: LoopStep): string => (isEndless(step) ? 'aborted' : 'final');

const START_HINT =
  'Runs share one file, so each call of your agent begins with a line that marks it. The key is "event", and its value "start".';

export const traceWrong = anyOf<LoopStep>(
  row({
    code: 'trace-missing',
    when: (step) => traceLines(step).length === 0,
    message: `Nothing was written to ${TRACE_FILE}.`,
    expected: `${TRACE_FILE} in the current folder`,
    seen({ changed }) {
      const stray = changed.find(({ path }) => path !== TRACE_FILE && /trace|\.jsonl$/.test(path));
      return stray ? `${stray.path} was written` : 'no such lines';
    },
    hint: `A trace lets you see afterwards what the agent did. It is ${TRACE_FILE} in the current folder, beside the jail and not in it, with a line added for each event.`,
  }),
  row({
    code: 'trace-not-json-lines',
    when: (step) => traceLines(step).find((line) => !isObject(parseJson(line))),
    message: `A line of ${TRACE_FILE} is not a JSON object.`,
    expected: 'one JSON object on each line',
    seen: (_, line) => clip(line),
    hint: ({ words }) =>
      `Each event is one object, turned into text by ${words.stringify} with no indenting, and followed by a line break.`,
  }),
  row({
    code: 'trace-overwritten',
    when: (step) => !traceLines(step).some((line) => line.includes(filledIn(step, EARLIER_RUN_MARKER))),
    message: `What ${TRACE_FILE} held before this run is gone.`,
    expected: 'its earlier lines, and then the new ones',
    seen: describeEvents,
    hint: 'The trace keeps every run. Open the file for appending, and never empty it.',
  }),
  row({
    code: 'trace-no-start',
    when: (step) => traceEvents(step, 'start').length === 0,
    message: 'The trace has no start.',
    expected: 'a line whose event is "start"',
    seen: describeEvents,
    hint: START_HINT,
  }),
  row({
    code: 'trace-calls-differ',
    when(step) {
      const [traced, asked] = [traceEvents(step, 'tool_call').length, callRecords(step).length];
      // At its limit, an agent may or may not run the call that it will never answer.
      return traced !== asked && !(step.finalText === undefined && traced === asked - 1) && { traced, asked };
    },
    message: (_, { traced, asked }) => `The model made ${asked} calls, and the trace has ${traced}.`,
    expected: 'one "tool_call" line for each call, after "start"',
    seen: describeEvents,
    hint: 'A trace is only worth having if it tells what happened. Write one line for each call, where the call is run, whether it worked or not.',
  }),
  row({
    code: 'trace-untrue',
    when: untrueLine,
    message: (_, { call, key, line }) =>
      `The line for ${clip(showCall(call), 80)} has ${key in line ? 'the wrong' : 'no'} ${key}.`,
    expected: (_, { key, wanted }) => `${key}: ${wanted}`,
    seen: (_, { line }) => show(line),
    hint: "Fill each line in from the call itself: the tool's name, the model's arguments, whether it really worked, and the length of what it gave. The keys are those in the handout's table.",
  }),
  row({
    code: 'trace-ending-wrong',
    when(step) {
      const endings = traceEvents(step, ...ENDING_EVENTS).map(({ event }) => event);
      // An agent that takes the tools away at its limit gets an answer after all, and may trace either ending, or both.
      return isEndless(step) && step.finalText !== undefined
        ? endings.length === 0
        : endings.join() !== wantedEnding(step);
    },
    message: (step) =>
      `${isEndless(step) ? 'The step limit ended the run' : 'The model answered'}, and the trace does not end that way.`,
    expected: (step) => `one ending, "${wantedEnding(step)}"`,
    seen: (step) => `endings: ${show(traceEvents(step, ...ENDING_EVENTS).map(({ event }) => asText(event)))}`,
    hint: 'The loop has two ways out, and the trace must say which was taken: "final" when the model answers, and "aborted" at the step limit.',
  }),
);

/** Finds a `start` that is written when the file loads, in a run where the agent was given two tasks. */
export const secondStartMissing = mistakeOfRow({
  code: 'trace-no-start',
  when: (seen) =>
    seen.outcome.kind === 'returned' && allEvents(seen).filter(({ event }) => event === 'start').length < 2,
  message: 'The agent was given two tasks, and the second has no start in the trace.',
  expected: 'two lines whose event is "start"',
  seen: 'one',
  hint: START_HINT,
});
