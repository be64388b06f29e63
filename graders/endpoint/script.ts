import { hashLetters } from '../base/hash.ts';
import { formatAnswer } from './answer-format.ts';
import {
  advertisesTool,
  type ChatRequest,
  hasSameMessages,
  type Model,
  type ModelRequest,
  type Reply,
  replyOf,
  type ToolCall,
} from './conversation.ts';
import { estimateInputTokens, estimateMessageTokens } from './tokens.ts';

export type PlannedCall = Omit<ToolCall, 'id'>;

/** What the scripted model says in one conversation. */
export interface Script {
  /** The script is used only in a conversation that offers all of these tools. */
  tools: string[];
  /** The tool calls that the model makes in each of its replies. After the last of them, it replies with `answer`. */
  turns: PlannedCall[][];
  /** Optional text for each of those replies, sent along with its tool calls. */
  remarks?: string[];
  /** The model asks for the last turn's calls again and again, and never answers. */
  isEndless?: boolean;
  answer: string;
}

/** Guesses the tool calls that a real model would make, for a conversation that has no script. */
export type DefaultToolCallPlanner = (firstRequest: ChatRequest) => PlannedCall[];

export interface ScriptOptions {
  script?: Script;
  defaultCalls: DefaultToolCallPlanner;
  /** Chooses which conversation uses the script, when a program starts several. */
  usesScriptIn?(prompt: ModelRequest): boolean;
}

const DEFAULT_ANSWER = 'Here is what I can tell you.';

export const offersScriptedTools = (script: Script, request: ChatRequest): boolean =>
  script.tools.every((name) => advertisesTool(request, name));

/**
 * Creates the scripted model for one run. Every call id, and the `(ref …)` marker in every answer, is unique and
 * derives from `seed`.
 */
export function scriptedModel({ script, defaultCalls, usesScriptIn = () => true }: ScriptOptions, seed: string): Model {
  let replies = 0;
  return (prompt) => {
    const { request, earlier } = prompt;
    const replied = earlier.filter(replyOf);
    // At temperature 0 a real model answers the same messages the same way.
    const earlierReply = replyOf(replied.find((exchange) => hasSameMessages(request, exchange.request)));
    if (earlierReply) return { ...earlierReply, inputTokens: estimateInputTokens(request) };
    if (request.messages.length === 0) return scriptedReply(request, seed, [], '');

    const firstRequest = replied.find((exchange) => exchange.request.messages.length > 0)?.request ?? request;
    const usesScript = script && offersScriptedTools(script, firstRequest) && usesScriptIn(prompt);
    const activeScript: Script = usesScript
      ? script
      : { tools: [], turns: [defaultCalls(firstRequest)], answer: DEFAULT_ANSWER };
    const turn = new Set(replied.flatMap((exchange) => replyOf(exchange)?.calls[0]?.id ?? [])).size;
    const keepsCalling = activeScript.isEndless || request.toolChoice === 'required';
    const planned = activeScript.turns[keepsCalling ? Math.min(turn, activeScript.turns.length - 1) : turn] ?? [];
    // Calls to a tool that the program has stopped offering are dropped. A call to a tool that it never offered is
    // kept, because the script is imitating a model that makes a name up.
    const calls = planned
      .filter(({ name }) => advertisesTool(request, name) || !advertisesTool(firstRequest, name))
      .slice(0, request.toolChoice === 'none' ? 0 : request.maxCalls);
    const replySeed = `${seed} ${replies++}`;
    return scriptedReply(
      request,
      replySeed,
      calls,
      `${activeScript.answer} (ref ${hashLetters(replySeed, 8)})`,
      activeScript.remarks?.[turn],
    );
  };
}

/**
 * Answers the requests that a file's top-level code sends while it loads. They may interleave, so each is answered
 * without regard to the others. The limit on tool calls ends a loop that never sends its results as tool messages.
 */
export function demoModel(defaultCalls: DefaultToolCallPlanner, seed: string): Model {
  let toolTurnsLeft = 10;
  return ({ request }) => {
    const callsTools = request.messages.at(-1)?.role === 'user' && toolTurnsLeft-- > 0;
    return scriptedReply(
      request,
      `${seed} demo ${toolTurnsLeft}`,
      callsTools ? defaultCalls(request) : [],
      DEFAULT_ANSWER,
    );
  };
}

/** Builds a reply that makes the planned tool calls, or gives the answer if there are none. */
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
    id: isAnthropic ? `toolu_01${hashLetters(`${seed} ${index}`, 22)}` : `call_${hashLetters(`${seed} ${index}`, 8)}`,
  }));
  const preamble = request.answerFormat ? '' : remark || (isAnthropic ? 'Let me look that up.' : '');
  const turn = { text: calls.length > 0 ? preamble : formatAnswer(answer, request), calls };
  return {
    kind: 'reply',
    ...turn,
    inputTokens: estimateInputTokens(request),
    outputTokens: estimateMessageTokens(turn),
  };
}
