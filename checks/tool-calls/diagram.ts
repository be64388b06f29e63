import { clip } from '../../graders/base/show.ts';
import type { Finding } from '../../graders/lab/check.ts';
import { describeAnswer, describeCall, describeRequest, describeResult } from '../../graders/lab/narration.ts';
import type { Block, DiagramStep } from '../../graders/lab/section.ts';
import type { Trip } from './trip.ts';

const ACTORS = ['Tools', 'Your code', 'Model'];
/** An arrow names its two ends by their positions in `ACTORS`. */
const [TOOL, CODE, MODEL] = [0, 1, 2];
const MAX_CALLS_DRAWN = 4;
const MAX_EXCHANGES_DRAWN = 4;

/** Each exchange (a request and its reply) is drawn as three groups of arrows. These are their places, from 1. */
const [REQUEST_GROUP, REPLY_GROUP, TOOL_CALLS_GROUP] = [1, 2, 3];
const GROUPS_PER_EXCHANGE = 3;

/**
 * The learner's own conversation as a sequence diagram, with a line where `failure` says that it broke. `calls` are the
 * tool calls that their code made, and `next` is the exchange that should have sent the results back to the model.
 */
export function sequenceDiagramOf({ exchanges, calls, answer, next }: Trip, failure?: Finding): Block {
  const callsAfter = (requestCount: number): DiagramStep[] =>
    calls
      .filter(({ after }) => after === requestCount)
      .slice(0, MAX_CALLS_DRAWN)
      .flatMap((call) => [
        { kind: 'call', from: CODE, to: TOOL, text: describeCall(call) },
        { kind: 'reply', from: TOOL, to: CODE, text: describeResult(call) },
      ]);

  const groups = exchanges.slice(0, MAX_EXCHANGES_DRAWN).flatMap((exchange, index): DiagramStep[][] => [
    [{ kind: 'call', from: CODE, to: MODEL, text: describeRequest(exchange, index === 0) }],
    [
      {
        kind: exchange.answer.kind === 'reply' ? 'reply' : 'refusal',
        from: MODEL,
        to: CODE,
        text: describeAnswer(exchange),
      },
    ],
    callsAfter(index + 1),
  ]);
  if (exchanges.length > MAX_EXCHANGES_DRAWN)
    groups.push([{ kind: 'remark', text: `${exchanges.length - MAX_EXCHANGES_DRAWN} more requests` }]);
  if (typeof answer === 'string')
    groups.push([{ kind: 'remark', text: `answer = ${clip(answer.trim().split('\n').at(-1) ?? '', 80)}` }]);
  if (failure) {
    // The line goes below the arrows of the step that failed. A failure that names no step goes at the end.
    const groupsAboveByStep = {
      1: REQUEST_GROUP, // The question is sent.
      2: REPLY_GROUP, // The model asks for a tool.
      3: next ? GROUPS_PER_EXCHANGE * exchanges.indexOf(next) + REQUEST_GROUP : TOOL_CALLS_GROUP, // The result is sent.
      4: groups.length, // The model answers.
    };
    const groupsAbove = failure.step ? groupsAboveByStep[failure.step] : groups.length;
    groups.splice(groupsAbove, 0, [{ kind: 'failure', text: `It broke here. ${clip(failure.message, 100)}` }]);
  }
  return { kind: 'diagram', actors: ACTORS, steps: [...callsAfter(0), ...groups.flat()] };
}
