import { hashOf } from '../base/hash.ts';
import {
  advertises,
  type ChatRequest,
  type Model,
  type Reply,
  repeats,
  replyOf,
  type ToolCall,
} from './conversation.ts';
import { estimateInput, estimateTurn } from './tokens.ts';

export type PlannedCall = Omit<ToolCall, 'id'>;

export interface Script {
  /** The tools that the first request must advertise for the script to be played. */
  tools: string[];
  /** The calls of each reply, in order. The reply after the last of these is the answer. */
  turns: PlannedCall[][];
  answer: string;
}

const ORDINARY_CALL: PlannedCall = { name: 'get_weather', args: { city: 'Paris' } };
const ORDINARY: Script = { tools: ['get_weather'], turns: [[ORDINARY_CALL]], answer: 'Here is the weather.' };
const TOOLLESS: Script = { tools: [], turns: [], answer: 'I have no tool for that.' };

/** A model that plays `script`. Its call ids and the marker in its answer derive from `seed`. */
export function scriptedModel(script: Script, seed: string): Model {
  return ({ request, earlier }) => {
    const replied = earlier.filter(replyOf);
    // At temperature 0 a real model answers the same messages the same way.
    const again = replyOf(replied.find((exchange) => repeats(request, exchange.request)));
    if (again) return { ...again, inputTokens: estimateInput(request) };
    if (request.messages.length === 0) return scriptedReply(request, seed, [], '');

    const opening = [...replied.map((exchange) => exchange.request), request].find(({ messages }) => messages.length);
    const played = [script, ORDINARY].find(({ tools }) => tools.every((name) => advertises(opening ?? request, name)));
    const { turns, answer } = played ?? TOOLLESS;
    const turn = new Set(replied.flatMap((exchange) => replyOf(exchange)?.calls[0]?.id ?? [])).size;
    const marker = letters(`${seed} answer`, 8);
    return scriptedReply(request, `${seed} ${turn}`, turns[turn] ?? [], `${answer} (ref ${marker})`);
  };
}

/**
 * Answers the demo calls that a module makes while it loads. They may interleave, so each request is judged alone;
 * the cap ends a demo whose results never arrive as tool messages.
 */
export function demoModel(seed: string): Model {
  let asksLeft = 10;
  return ({ request }) => {
    const asks = request.messages.at(-1)?.role === 'user' && advertises(request, 'get_weather') && asksLeft-- > 0;
    return scriptedReply(request, `${seed} demo ${asksLeft}`, asks ? [ORDINARY_CALL] : [], ORDINARY.answer);
  };
}

/** A reply that asks for the planned calls or, if there are none, gives the answer. */
export function scriptedReply(request: ChatRequest, seed: string, planned: PlannedCall[], answer: string): Reply {
  const isAnthropic = request.wire === 'anthropic';
  const calls = planned.map((call, index) => ({
    ...call,
    id: isAnthropic ? `toolu_01${letters(`${seed} ${index}`, 22)}` : `call_${letters(`${seed} ${index}`, 8)}`,
  }));
  const preamble = isAnthropic ? 'Let me look that up.' : '';
  const turn = { text: calls.length > 0 ? preamble : answer, calls };
  return { kind: 'reply', ...turn, inputTokens: estimateInput(request), outputTokens: estimateTurn(turn) };
}

/** No digits, so that an id or a marker is never taken for a temperature. */
const letters = (seed: string, length: number): string =>
  hashOf([seed])
    .slice(0, length)
    .replace(/\d/g, (digit) => 'ghkmnprstw'.charAt(Number(digit)));
