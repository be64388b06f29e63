// Puts a recorded run (a `Seen`) into plain words, for results, reports and the `ask` command. Nothing here is escaped.
import { isObject, type Json, toText } from '../base/json.ts';
import { clip, show } from '../base/show.ts';
import { type Exchange, lastUserText, type Message, replyOf, showCall, type ToolCall } from '../model/conversation.ts';
import { isToolConversation } from '../model/script.ts';
import { WIRE_FORMATS } from '../model/wires/index.ts';
import { firstExchangeOf, type RecordedExchange, type SpiedCall } from '../run/conversations.ts';
import { shellWord } from '../run/steps.ts';
import type { CallCase, Seen } from './case.ts';

const MAX_STEP_LENGTH = 2000;
const MAX_EXCHANGES = 5;
const MAX_MESSAGES = 12;

const describeFields = (value: Json | undefined): string =>
  isObject(value)
    ? Object.entries(value)
        .map(([key, field]) => `${key}=${toText(field)}`)
        .join(', ')
    : toText(value);

export const describeCall = ({ name, args }: Pick<ToolCall, 'name' | 'args'>): string =>
  clip(`${name}(${isObject(args) ? describeFields(args) : JSON.stringify(args)})`, 100);

export const describeResult = ({ outcome }: SpiedCall): string =>
  clip(outcome?.kind === 'returned' ? describeFields(outcome.value) : (outcome?.detail ?? 'did not return'), 100);

function describeMessage({ role, calls, callId }: Message): string {
  const ids = [...calls.map(({ id, name }) => id || name), ...(callId ? [callId] : [])];
  return ids.length > 0 ? `${role} (${ids.join(', ')})` : role;
}

export function describeRequest({ request }: Pick<Exchange, 'request'>, isFirst: boolean): string {
  if (!isFirst) return clip(request.messages.map(describeMessage).join(', '), 120);
  const question = lastUserText(request) ?? '';
  return `${clip(question, 80)} (tools ${clip(request.tools.map(({ name }) => name).join(', '), 80) || 'none'})`;
}

export function describeAnswer({ answer }: Exchange, length = 100): string {
  if (answer.kind !== 'reply')
    return clip(`${'status' in answer ? answer.status : 'no reply,'} ${answer.message}`, 200);
  return (
    answer.calls.map((call) => `${describeCall(call)}${call.id ? `, id ${call.id}` : ''}`).join(' and ') ||
    clip(answer.text, length)
  );
}

function describeCallCase({ key, method, constructorArgs = [], args, earlierArgs }: CallCase, symbol: string): string {
  const inBrackets = (given: Json): string => `(${Array.isArray(given) ? given.map(show).join(', ') : show(given)})`;
  const callee = method
    ? `${symbol}${inBrackets(constructorArgs)}.${method}`
    : `${symbol}${key ? `[${show(key)}]` : ''}`;
  return [...(earlierArgs ? [earlierArgs] : []), args].map((given) => callee + inBrackets(given)).join(', then ');
}

/** What the scripted servers did, as one phrase, or none if no request was made. */
function describeResponses(exchanges: RecordedExchange[]): string[] {
  const responses = exchanges.slice(0, MAX_EXCHANGES).map((exchange) => {
    const { answer, server } = exchange;
    const from = server ? `${server}: ` : '';
    if (answer.kind === 'reply')
      return from + (answer.calls.map(showCall).join(' and ') || show(clip(answer.text, 100)));
    return from + ('status' in answer ? `status ${answer.status}` : answer.message);
  });
  return responses.length > 0 ? [`the responses were ${responses.join(', then ')}`] : [];
}

/** Replaces each placeholder in a text with the random word that was put ("planted") in its place in a run. */
export const withPlanted = ({ planted }: Seen, text: string): string =>
  Object.entries(planted).reduce((filled, [placeholder, word]) => filled.replaceAll(placeholder, () => word), text);

export const describeInput = (seen: Seen): string => withPlanted(seen, describeCase(seen));

function describeCase(seen: Seen): string {
  const { case: testCase, symbol, file, exchanges, appendedLength } = seen;
  if (testCase.input) return testCase.input;
  if ('read' in testCase) return symbol;
  if ('test' in testCase) return /test|spec/.test(file) ? `the tests in ${file}` : `the course's tests of ${symbol}`;
  if ('run' in testCase) return clip(seen.steps.map(({ shown }) => shown).join(', then ') || `running ${file}`, 600);
  const responses = isToolConversation(testCase) ? [] : describeResponses(exchanges);
  if ('call' in testCase) return [describeCallCase(testCase, symbol), ...responses].join('; ');
  const turns = exchanges.map((exchange) => (replyOf(exchange)?.calls ?? []).map(showCall).join(' and '));
  const asked = [...new Set(turns.filter(Boolean))];
  const question = seen.question ?? lastUserText(firstExchangeOf(seen)?.request);
  const askVerb = testCase.live ? 'asks for' : 'is scripted, whatever the question, to ask for';
  return [
    question === undefined ? `running ${file}` : `the question ${show(question)}`,
    ...responses,
    ...(asked.length > 0 && responses.length === 0 ? [clip(`the model ${askVerb} ${asked.join(', then ')}`, 600)] : []),
    ...(appendedLength > 0 ? [`${appendedLength} characters are added to the tool's result`] : []),
  ].join('; ');
}

function messageLines({ role, text, calls, callId }: Message): string[] {
  const speaker = clip(callId ? `${role} [${callId}]` : role || '(no role)', 80);
  return [
    ...(text || calls.length === 0 ? [`  ${speaker}: ${clip(text, 400)}`] : []),
    ...calls.slice(0, MAX_MESSAGES).map((call) => `  ${speaker} asks [${clip(call.id, 80)}]: ${showCall(call)}`),
  ];
}

function exchangeLines({ request, answer, server = '' }: RecordedExchange, index: number): string[] {
  if (answer.kind === 'fault' && answer.fault === 'down') return [`Request ${index + 1}: ${answer.message}`, ''];
  const tools = clip(request.tools.map(({ name }) => name).join(', ')) || 'none';
  const reply =
    answer.kind === 'reply'
      ? [`Reply (${answer.inputTokens} input tokens)`, ...messageLines({ role: 'assistant', ...answer })]
      : [`No reply: ${'status' in answer ? `${answer.status} ` : ''}${clip(answer.message)}`];
  const sent = request.messages.slice(-MAX_MESSAGES).flatMap(messageLines);
  return [
    `Request ${index + 1} to ${server}${WIRE_FORMATS[request.wire].path} (tools: ${tools})`,
    ...sent,
    ...reply,
    '',
  ];
}

/** What a run printed. The steps of a `run` case are shown as a session in a terminal, which the learner can repeat. */
export function printedBy(seen: Seen): string {
  if (!('run' in seen.case)) return seen.output;
  const variables = Object.entries(seen.case.env ?? {}).map(
    ([name, value]) => `$ export ${name}=${shellWord(withPlanted(seen, value))}`,
  );
  const steps = seen.steps.flatMap(({ shown, stdout, stderr, exitCode, status, body, line }) => [
    `$ ${shown.slice(0, MAX_STEP_LENGTH)}`,
    ...[status && `HTTP ${status}`, body, line, stdout, stderr].map((text) =>
      (text || '').trimEnd().slice(-MAX_STEP_LENGTH),
    ),
    exitCode === undefined ? '' : `(exit status ${exitCode})`,
  ]);
  const requests = seen.requests
    .slice(0, MAX_EXCHANGES)
    .map(({ method, host, path, body }) => clip(`It sent ${method} ${host}${path} ${body}`, 400));
  const unfinished = seen.outcome.kind === 'stopped' ? seen.output.slice(-MAX_STEP_LENGTH) : '';
  return [...variables, ...steps, unfinished, ...requests].filter(Boolean).join('\n');
}

/** A conversation, cut to a readable length. */
export function transcriptOf({ exchanges }: Seen): string {
  const more = exchanges.length - MAX_EXCHANGES;
  const lines = exchanges.slice(0, MAX_EXCHANGES).flatMap(exchangeLines);
  return [...lines, ...(more > 0 ? [`${more} more requests`] : [])].join('\n');
}
