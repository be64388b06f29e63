// Step 2 of a round-trip, and the start of step 3: the model's request is read, and the tool that it names is run.

import { asObject, asText, isObject, type Json, parseJson, toText } from '../../graders/base/json.ts';
import type { ToolCall } from '../../graders/endpoint/conversation.ts';
import type { ToolRun } from '../../graders/run/recorder.ts';
import { COMPUTED_CITY } from '../cases.ts';
import { type Finding, finding, firstFinding } from '../check.ts';
import { carries, hasArguments, runOf } from './payload.ts';
import { show, showCall } from './show.ts';
import { stopFinding, stoppedIn } from './stops.ts';
import { atStep, type Diagnosis, type TripView, viewsOf } from './trip.ts';

const entryCalled = (call: ToolCall): string => `the registry's entry is called as ${showCall(call)}`;

export const codeExecuted: Diagnosis = ({ codeRan, toolRuns, calls }) => {
  const wasComputed = calls[0]?.rawArguments && toolRuns.some(({ args }) => asObject(args).city === COMPUTED_CITY);
  if (!codeRan && !wasComputed) return undefined;
  return {
    ...finding(
      'code-executed',
      'Text from the model was run as code.',
      "the model's text is only ever data",
      'it was executed',
    ),
    step: 3,
  };
};

/** Why the reply could not be read, if the error says. */
const replyMisread: Diagnosis = ({ outcome, first, next, tried, calls: [call], toolRuns }) => {
  if (outcome.kind !== 'stopped' || !call || toolRuns.length > 0) return undefined;
  const stop = stopFinding(outcome, entryCalled(call));
  if (outcome.symptom === 'parsed-an-object') return { ...stop, mistake: 'arguments-parsed-twice' };
  if (outcome.symptom === 'arguments-not-parsed') return { ...stop, mistake: 'arguments-not-parsed' };
  if (outcome.symptom === 'no-such-field' && !next && tried.part === 'ollama')
    return { ...stop, mistake: 'reply-misread' };
  return outcome.symptom === 'invalid-json' && first?.request.stream
    ? { ...stop, mistake: 'stream-read-as-json' }
    : undefined;
};

const isUnparsed = (args: Json): boolean =>
  [args, ...Object.values(asObject(args))].some((value) => isObject(parseJson(asText(value))));

function wrongRun(call: ToolCall, run: ToolRun): Finding {
  const [expected, seen] = [entryCalled(call), showCall(run)];
  if (run.name !== call.name)
    return finding('name-ignored', `The model asked for ${call.name}, and ${run.name} ran.`, expected, seen);
  if (isUnparsed(run.args))
    return finding('arguments-not-parsed', 'The tool was given its arguments as one string.', expected, seen);
  if (!isObject(run.args) || Object.values(run.args).some(isObject)) {
    return finding('positional-arguments', 'The tool was not given its arguments by name.', expected, seen);
  }
  return finding('arguments-ignored', "The tool ran, but not with the model's arguments.", expected, seen);
}

function noRun(trip: TripView, call: ToolCall): Finding {
  const { outcome, next, turns, evidence } = trip;
  const expected = entryCalled(call);
  const sent = turns.findLast(({ role }) => role !== 'assistant');
  if (!next || !sent) {
    const seen = `no tool ran; the answer was ${show(toText(trip.answer).slice(-200))}`;
    return (
      stoppedIn(outcome, expected) ??
      finding('call-not-noticed', "The model's request for a tool was passed over.", expected, seen)
    );
  }
  if (Object.values(evidence.trips).some((trips) => trips.some(({ codeRan }) => codeRan))) {
    return finding(
      'code-executed',
      "The tool is found by running the model's text as code.",
      expected,
      'the registry was not used',
    );
  }
  const seen = `the registry was not used; the model was sent ${show(sent.text)}`;
  if (/undefined|unknown|error|required|invalid|missing|must/i.test(sent.text)) {
    return finding('call-rejected', 'A valid call was answered with an error, and no tool ran.', expected, seen);
  }
  // One canned result can be right for one case, but not for both.
  const isReal = [...viewsOf(evidence, 'tokyo'), ...viewsOf(evidence, 'reykjavik'), trip].every((each) =>
    each.calls.every((asked) => each.turns.some(({ text }) => carries(each, asked, text))),
  );
  return isReal
    ? finding('registry-bypassed', 'The function ran, but not through the registry.', expected, seen)
    : finding('canned-result', 'A result went back although no tool ran.', expected, seen);
}

const callNotRun: Diagnosis = (trip) =>
  firstFinding(trip.calls, (call) => {
    if (runOf(trip, call)) return undefined;
    const isAnswerTo = (run: ToolRun): boolean =>
      trip.calls.some((other) => other.name === run.name && hasArguments(run.args, other.args));
    const unexplained = trip.toolRuns.filter((run) => run.after > 0 && !isAnswerTo(run));
    const run = unexplained.find(({ name }) => name === call.name) ?? unexplained[0];
    return run ? wrongRun(call, run) : noRun(trip, call);
  });

/** The model did not ask, though the tools were advertised: the program stopped before it had a reply. */
const noCall: Diagnosis = ({ calls, outcome }) => {
  const expected = "the model's reply is read";
  if (calls.length > 0) return undefined;
  return (
    stoppedIn(outcome, expected) ??
    finding('call-not-noticed', "The model's reply was never received.", expected, 'no reply')
  );
};

export const replyNotRead = atStep(2, [noCall, replyMisread]);
export const toolNotRun = atStep(3, [callNotRun]);

export const dispatcherBypassed = atStep(3, [
  (trip) => {
    const { runTool } = trip.evidence.words;
    const expected = `the registry's entry is called from inside ${runTool}`;
    const runs = trip.toolRuns.filter((run) => run.after > 0);
    if (runs.length > 0 && runs.every((run) => run.viaDispatcher)) return undefined;
    const seen = runs.length > 0 ? 'it was called from elsewhere' : 'the registry was not used';
    const stop = runs.length === 0 ? stoppedIn(trip.outcome, expected) : undefined;
    return (
      stop ??
      finding('dispatcher-bypassed', `${trip.file} does not reach the registry through ${runTool}.`, expected, seen)
    );
  },
]);
