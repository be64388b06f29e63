// What happened in a run, put into plain words for results, reports and `ask`. Nothing here is escaped.
import { isObject, type Json, toText } from '../base/json.ts';
import { clip, show } from '../base/show.ts';
import {
  type Exchange,
  lastUserText,
  type Message,
  replyOf,
  showCall,
  type ToolCall,
} from '../endpoint/conversation.ts';
import { WIRE_FORMATS } from '../endpoint/wires/index.ts';
import { firstExchangeOf, type SpiedCall } from '../run/recorder.ts';
import type { Run, Seen } from './case.ts';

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
    return clip(`${answer.kind === 'refused' ? answer.status : 'no reply,'} ${answer.message}`, 200);
  return (
    answer.calls.map((call) => `${describeCall(call)}${call.id ? `, id ${call.id}` : ''}`).join(' and ') ||
    clip(answer.text, length)
  );
}

/** What was tried in a run. */
export function describeInput(seen: Seen): string {
  const { case: testCase, symbol, file, exchanges, appendedLength } = seen;
  if ('read' in testCase) return symbol;
  if ('call' in testCase) {
    const callWith = (args: Json): string =>
      `${symbol}${testCase.key ? `[${show(testCase.key)}]` : ''}(${Array.isArray(args) ? args.map(show).join(', ') : show(args)})`;
    return `${testCase.earlierArgs ? `${callWith(testCase.earlierArgs)}, then ` : ''}${callWith(testCase.args)}`;
  }
  const turns = exchanges.map((exchange) => (replyOf(exchange)?.calls ?? []).map(showCall).join(' and '));
  const asked = [...new Set(turns.filter(Boolean))];
  const question = seen.question ?? lastUserText(firstExchangeOf(seen)?.request);
  const choice = testCase.live ? 'asks for' : 'is scripted, whatever the question, to ask for';
  return [
    question === undefined ? `running ${file}` : `the question ${show(question)}`,
    ...(asked.length > 0 ? [clip(`the model ${choice} ${asked.join(', then ')}`, 600)] : []),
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

function exchangeLines({ request, answer }: Exchange, index: number): string[] {
  const tools = clip(request.tools.map(({ name }) => name).join(', ')) || 'none';
  const reply =
    answer.kind === 'reply'
      ? [`Reply (${answer.inputTokens} input tokens)`, ...messageLines({ role: 'assistant', ...answer })]
      : [`No reply: ${clip(answer.message)}`];
  const sent = request.messages.slice(-MAX_MESSAGES).flatMap(messageLines);
  return [`Request ${index + 1} to ${WIRE_FORMATS[request.wire].path} (tools: ${tools})`, ...sent, ...reply, ''];
}

/** A conversation, cut to a readable length. */
export function transcriptOf({ exchanges }: Pick<Run, 'exchanges'>): string {
  const more = exchanges.length - MAX_EXCHANGES;
  const lines = exchanges.slice(0, MAX_EXCHANGES).flatMap(exchangeLines);
  return [...lines, ...(more > 0 ? [`${more} more requests`] : [])].join('\n');
}
