import { letters } from '../base/hash.ts';
import { inFormat } from './answer-format.ts';
import {
  advertises,
  type ChatRequest,
  type Model,
  type Prompt,
  type Reply,
  repeats,
  replyOf,
  type ToolCall,
} from './conversation.ts';
import { estimateInputTokens, estimateMessageTokens } from './tokens.ts';

export type PlannedCall = Omit<ToolCall, 'id'>;

/** What the scripted model says in one conversation. */
export interface Script {
  /** The tools that a conversation must advertise for the script to be played in it. */
  tools: string[];
  /** The calls of each reply, in order. The reply after the last of these is the answer. */
  turns: PlannedCall[][];
  /** What each of those replies says beside its calls, if anything. */
  remarks?: string[];
  /** The model asks for the last turn's calls again and again, and never answers. */
  isEndless?: boolean;
  answer: string;
}

/** What a real model would most likely ask for, in a conversation that no case is being tried on. */
export type UsualCalls = (opening: ChatRequest) => PlannedCall[];

export interface ScriptOptions {
  script?: Script;
  usualCalls: UsualCalls;
  /** Picks the one conversation to play the script in, where a program holds several of its own. */
  isPlayedIn?(prompt: Prompt): boolean;
}

const USUAL_ANSWER = 'Here is what I can tell you.';

export const fits = (script: Script, request: ChatRequest): boolean =>
  script.tools.every((name) => advertises(request, name));

/** A model for one run. No two of its calls share an id, and no two of its answers a marker; all derive from `seed`. */
export function scriptedModel({ script, usualCalls, isPlayedIn = () => true }: ScriptOptions, seed: string): Model {
  let replies = 0;
  return (prompt) => {
    const { request, earlier } = prompt;
    const replied = earlier.filter(replyOf);
    // At temperature 0 a real model answers the same messages the same way.
    const again = replyOf(replied.find((exchange) => repeats(request, exchange.request)));
    if (again) return { ...again, inputTokens: estimateInputTokens(request) };
    if (request.messages.length === 0) return scriptedReply(request, seed, [], '');

    const opening = replied.find((exchange) => exchange.request.messages.length > 0)?.request ?? request;
    const isPlayed = script && fits(script, opening) && isPlayedIn(prompt);
    const played: Script = isPlayed ? script : { tools: [], turns: [usualCalls(opening)], answer: USUAL_ANSWER };
    const turn = new Set(replied.flatMap((exchange) => replyOf(exchange)?.calls[0]?.id ?? [])).size;
    const planned = played.turns[played.isEndless ? Math.min(turn, played.turns.length - 1) : turn] ?? [];
    // A model cannot ask for a tool that this request no longer shows it. A name that it never saw is its own invention.
    const calls = planned.filter(({ name }) => advertises(request, name) || !advertises(opening, name));
    const replySeed = `${seed} ${replies++}`;
    return scriptedReply(
      request,
      replySeed,
      calls,
      `${played.answer} (ref ${letters(replySeed, 8)})`,
      played.remarks?.[turn],
    );
  };
}

/**
 * Answers the demo calls that a module makes while it loads. They may interleave, so each request is judged alone;
 * the cap ends a demo whose results never arrive as tool messages.
 */
export function demoModel(usualCalls: UsualCalls, seed: string): Model {
  let asksLeft = 10;
  return ({ request }) => {
    const asks = request.messages.at(-1)?.role === 'user' && asksLeft-- > 0;
    return scriptedReply(request, `${seed} demo ${asksLeft}`, asks ? usualCalls(request) : [], USUAL_ANSWER);
  };
}

/** A reply that asks for the planned calls or, if there are none, gives the answer. */
export function scriptedReply(
  request: ChatRequest,
  seed: string,
  planned: PlannedCall[],
  answer: string,
  remark = '',
): Reply {
  const isAnthropic = request.wire === 'anthropic';
  const calls = planned.map((call, index) => ({
    ...call,
    id: isAnthropic ? `toolu_01${letters(`${seed} ${index}`, 22)}` : `call_${letters(`${seed} ${index}`, 8)}`,
  }));
  const preamble = request.answerFormat ? '' : remark || (isAnthropic ? 'Let me look that up.' : '');
  const turn = { text: calls.length > 0 ? preamble : inFormat(answer, request), calls };
  return { kind: 'reply', ...turn, inputTokens: estimateInputTokens(request), outputTokens: estimateMessageTokens(turn) };
}
