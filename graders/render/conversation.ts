import { clip, showCall } from '../../checks/diagnoses/show.ts';
import type { Exchange, Message } from '../endpoint/conversation.ts';
import { WIRES } from '../endpoint/wires/index.ts';
import type { Trip } from '../evidence/evidence.ts';

const MOST_EXCHANGES = 5;
const MOST_MESSAGES = 12;

function messageLines({ role, text, calls, callId }: Message): string[] {
  const speaker = clip(callId ? `${role} [${callId}]` : role, 80);
  return [
    ...(text || calls.length === 0 ? [`  ${speaker}: ${clip(text, 400)}`] : []),
    ...calls.slice(0, MOST_MESSAGES).map((call) => `  ${speaker} asks [${clip(call.id, 80)}]: ${showCall(call)}`),
  ];
}

function exchangeLines({ request, answer }: Exchange, index: number): string[] {
  const tools = clip(request.tools.map(({ name }) => name).join(', ')) || 'none';
  const reply =
    answer.kind === 'reply'
      ? [`Reply (${answer.inputTokens} input tokens)`, ...messageLines({ role: 'assistant', ...answer })]
      : [`No reply: ${clip(answer.message)}`];
  const sent = request.messages.slice(-MOST_MESSAGES).flatMap(messageLines);
  return [`Request ${index + 1} to ${WIRES[request.wire].path} (tools: ${tools})`, ...sent, ...reply, ''];
}

/** A conversation as plain text, cut to a readable length. It is not escaped. */
export function transcript({ exchanges }: Trip): string {
  const more = exchanges.length - MOST_EXCHANGES;
  const lines = exchanges.slice(0, MOST_EXCHANGES).flatMap(exchangeLines);
  return [...lines, ...(more > 0 ? [`${more} more requests`] : [])].join('\n');
}
