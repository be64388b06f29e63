// Mistakes in the loop, which must answer every call, keep the history, and end at an answer or at its step limit.
// Each `row` is one mistake. In a step, `asking` is the exchange with the model's calls, and `next` the one after.

import {
  answerWrong,
  anyOf,
  type ConverseCase,
  type Diagnosis,
  type Finding,
  firstOf,
  type Message,
  noResult,
  pairingBroken,
  replyOf,
  requestFaulty,
  type Seen,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import {
  callUnanswered,
  holdsFinalText,
  noLoop,
  replyNotRead,
  scriptedCalls,
  showCall,
  stoppedBy,
  toolsDropped,
  toText,
} from 'toolgrade/diagnoses';
import { FINAL_ANSWER_PREFIX, MAX_REQUESTS, MIN_STEP_LIMIT, REMARK_MARKER } from '../cases.ts';
import {
  describeCalls,
  fileNamedBy,
  filledIn,
  type LoopStep,
  loopStepAt,
  misansweredRead,
  quoteForReport,
  scriptedSteps,
  toolMessageFor,
} from '../steps.ts';
import { row } from './row.ts';

/** The task, and the calls and results that follow it. An agent's own remarks in between may come and go. */
function toolHistory({ question }: LoopStep, messages: Message[] = []): Message[] {
  const start = messages.findLastIndex(({ role, text }) => role === 'user' && text.includes(question ?? ''));
  const work = messages.slice(start + 1).filter(({ role, calls }) => role === 'tool' || calls.length > 0);
  return [...messages.slice(Math.max(start, 0), start + 1), ...work];
}

/** What must not change in a message. The text counts only in a tool message, since an agent may tidy the others. */
const messageComparisonKey = ({ role, text, calls }: Message): string =>
  JSON.stringify([role, role === 'tool' && text, calls.map(showCall)]);

export const historyLost = row({
  code: 'history-lost',
  when(step) {
    if (!step.next || step.number === 1) return undefined;
    const kept = toolHistory(step, step.next.request.messages).map(messageComparisonKey);
    return toolHistory(step, step.asking?.request.messages).find(
      (message, index) => kept[index] !== messageComparisonKey(message),
    );
  },
  message: ({ number }) => `Request ${number + 1} has lost part of the history.`,
  expected: 'the task, and every call and result so far, in order',
  seen: (step, { role, text, calls }) =>
    `${calls.map(showCall).join(' and ') || `the ${role} message ${quoteForReport(step, text, 60)}`} is no longer in its place`,
  hint: 'The server remembers nothing, so a model that is not shown its earlier work will do it again. Keep one list for the whole run, and only add to its end.',
});

const historyRepeated = row({
  code: 'history-repeated',
  when(step) {
    const calls = scriptedCalls(step.case).slice(0, step.number).flat().length;
    const results = toolHistory(step, step.next?.request.messages).filter(({ role }) => role === 'tool').length;
    return results > calls && { calls, results };
  },
  message: 'A result was sent more than once.',
  expected: (_, { calls }) => `${calls} results so far, one for each call`,
  seen: (_, { results }) => `${results}`,
  hint: "Add each result to the history once. If you gather a step's results in a list of their own, begin a new one at each step.",
});

const resultMismatched = row({
  code: 'result-mismatched',
  when: misansweredRead,
  message: (_, call) => `The result of ${showCall(call)} is not that file's text.`,
  expected: (_, call) => `the text of ${fileNamedBy(call)}`,
  seen: (step, call) => quoteForReport(step, toolMessageFor(step, call)?.text ?? ''),
  hint: "Run each call with its own arguments, even one that was made before, and send what it gave under that call's id. Look for a variable that is left over from another call.",
});

const isLastRequest = ({ asking, exchanges }: LoopStep): boolean => asking === exchanges.at(-1);
const answerHoldsRemark = (step: LoopStep): boolean => toText(step.answer).includes(filledIn(step, REMARK_MARKER));

/** Finds a call whose result did not go back in the form that the API asks for. */
export const protocolBroken = anyOf<LoopStep>(noResult, callUnanswered, pairingBroken);

export const loopStopped = anyOf<LoopStep>(
  requestFaulty,
  toolsDropped,
  replyNotRead,
  row({
    code: 'stopped-at-remark',
    when: (step) => isLastRequest(step) && answerHoldsRemark(step) && replyOf(step.asking)?.text !== '',
    message: 'A reply that had words as well as a call was taken for the answer.',
    expected: (step) => `a result for ${describeCalls(step)}`,
    seen: ({ answer }) => `no further request; the agent gave back ${show(answer)}`,
    hint: 'A model often says what it has done or is about to do, in the same reply as its calls. Only a reply with no calls ends the work.',
  }),
  // An agent that ends at its second step has no loop. One that ends later has a loop whose limit is too low.
  row({
    code: 'step-limit-too-low',
    when: (step) => step.number > 2 && isLastRequest(step) && step.outcome.kind === 'returned',
    message: ({ exchanges }) =>
      `The agent gave up after ${exchanges.length} requests, while the model was still at work.`,
    expected: (step) => `${scriptedCalls(step.case).length + 1} requests`,
    seen: ({ exchanges }) => `${exchanges.length} requests`,
    hint: 'A step limit is for a model that never stops, and must leave room for an ordinary task. Check its value, and that it counts requests and not calls.',
  }),
  (step) => (step.number > 1 && isLastRequest(step) ? noLoop(step) : undefined),
);

export const loopBroken = (seen: Seen<ConverseCase>): Finding | undefined =>
  firstOf(scriptedSteps(seen), [loopStopped, historyLost, protocolBroken, historyRepeated, resultMismatched]);

/** An agent that told the model to start its answer with "DONE:" may strip that word. */
function answerNotReturned(step: LoopStep): Finding | undefined {
  const lacksOnlyPrefix =
    !holdsFinalText(step) && holdsFinalText({ ...step, finalText: step.finalText?.replace(FINAL_ANSWER_PREFIX, '') });
  return lacksOnlyPrefix ? undefined : answerWrong(step);
}

export const endingWrong = anyOf<LoopStep>(
  requestFaulty,
  row({
    code: 'asked-after-answer',
    when({ exchanges }) {
      const answerNumber = 1 + exchanges.findIndex((exchange) => replyOf(exchange)?.calls.length === 0);
      return answerNumber > 0 && exchanges.length > answerNumber ? answerNumber : undefined;
    },
    message: 'The model had given its answer, and was asked again.',
    expected: (_, answerNumber) => `no request after number ${answerNumber}`,
    seen: ({ exchanges }) => `${exchanges.length} requests`,
    hint: 'A reply with no calls is the end of the work, and each request after it is paid for and wasted. Leave the loop there, with its text.',
  }),
  answerNotReturned,
  row({
    code: 'answer-holds-remarks',
    when: answerHoldsRemark,
    message: 'The answer also holds what the model said at an earlier step.',
    expected: "the text of the model's last reply",
    seen: ({ answer }) => show(answer),
    hint: 'Words that come with a call are about work in progress. Return only the text of the reply that has no calls.',
  }),
);

export const answerLostAtLimit = row({
  code: 'answer-lost-at-limit',
  when: (step) => step.finalText !== undefined && answerNotReturned(step),
  message: 'The model answered at the last step that your limit allows, and that answer was not returned.',
  input: ({ exchanges }) => `a model that reads files, and answers at step ${exchanges.length}`,
  expected: "the text of the model's last reply",
  seen: ({ answer, outcome }) => (outcome.kind === 'stopped' ? outcome.detail : show(answer)),
  hint: 'A request that was made has been paid for, and its reply may be the answer. Look at each reply before you give up.',
});

export const noStepLimit = row({
  code: 'no-step-limit',
  when: ({ outcome }) => stoppedBy(outcome, 'request-limit'),
  message: 'The model never stopped asking for tools, and the agent never gave up.',
  expected: `it ends by itself within ${MAX_REQUESTS} requests`,
  seen: `the grader ended it at request ${MAX_REQUESTS + 1}`,
  hint: `A confused model can go on for ever, and each step costs more than the last. Count the steps of a run, and leave the loop at ${MAX_REQUESTS} or sooner. If you have a limit, check its value, and that the count goes up at every step, whatever its call is and even if that fails.`,
});

/** An agent that ran commands in fewer than two steps was stopped by something other than its limit. */
export const limitCountsCalls = row({
  code: 'limit-counts-calls',
  when: ({ started, exchanges }) =>
    new Set(started.map(({ after }) => after)).size > 1 && exchanges.length < MIN_STEP_LIMIT,
  message: 'The agent gave up too soon when each reply held several calls.',
  expected: `at least ${MIN_STEP_LIMIT} requests`,
  seen: ({ exchanges }) => `${exchanges.length} requests`,
  hint: 'A step is one request, however many calls its reply holds. Count requests, and not calls.',
});

/** A program with no loop also ends by itself, which must not count as a step limit. */
const neverLooped: Diagnosis<LoopStep> = (step) => {
  const second = loopStepAt(step, 2);
  return replyOf(second.next) ? undefined : anyOf<LoopStep>(loopStopped, protocolBroken)(second);
};

export const stepLimitWrong = anyOf<LoopStep>(
  noStepLimit,
  // To return, to raise an error and to exit are all ways to end by itself.
  (step) =>
    stoppedBy(step.outcome, 'uncaught-error', 'process-exit') ? undefined : stoppedIn(step, 'it ends by itself'),
  neverLooped,
);
