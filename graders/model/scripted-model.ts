// The mock model. It answers a program's requests from a test case's script, which lists turns: tool calls, text or a
// server failure. In a conversation that the script is not for, it makes the lab's default calls and then answers.
import { STATUS_CODES } from 'node:http';
import { hashLetters } from '../base/hash.ts';
import { formatAnswer } from './answer-format.ts';
import {
  advertisesTool,
  type ChatRequest,
  hasSameMessages,
  type Model,
  type ModelRequest,
  type ModelResponse,
  type Reply,
  replyOf,
} from './conversation.ts';
import {
  callsOfTurn,
  type DefaultToolCallPlanner,
  offersTools,
  type PlannedCall,
  type Script,
  type ScriptedModel,
  type Turn,
} from './script.ts';
import { estimateInputTokens, estimateMessageTokens } from './tokens.ts';

export interface ScriptOptions {
  script?: ScriptedModel;
  defaultCalls: DefaultToolCallPlanner;
  /** Chooses which conversation uses the script, when a program starts several. */
  usesScriptIn?(prompt: ModelRequest): boolean;
}

/** How far one conversation has got in its script. */
interface ScriptProgress {
  turnsUsed: number;
  /**
   * The earlier replies that are sent again if the program repeats the same messages. Only those made from a plain list
   * of tool calls or from the script's final answer are kept.
   */
  repeatable: { request: ChatRequest; reply: Reply }[];
}

const DEFAULT_ANSWER = 'Here is what I can tell you.';

const FAULT_MESSAGES = {
  timeout: 'the server never answered',
  disconnect: 'the server closed the connection',
  garbled: 'the reply was cut off in the middle of its JSON',
};

/** Creates the scripted model for one run. Every call id is unique, and derives from `seed`. */
export function scriptedModel({ script, defaultCalls, usesScriptIn = () => true }: ScriptOptions, seed: string): Model {
  const conversations: ScriptProgress[] = [];
  let replyCount = 0;
  return (prompt) => {
    const { request, earlier, conversation } = prompt;
    // A request with no messages only asks the server to load the model.
    if (request.messages.length === 0) return exactReply(request, seed, {});
    const progress = conversations[conversation] ?? { turnsUsed: 0, repeatable: [] };
    conversations[conversation] = progress;
    // At temperature 0 a real model answers the same messages the same way.
    const repeated = progress.repeatable.find((each) => hasSameMessages(request, each.request));
    if (repeated) return { ...repeated.reply, inputTokens: estimateInputTokens(request) };

    const replySeed = `${seed} ${replyCount++}`;
    if (typeof script === 'function') return respondWith(script(request, earlier), request, replySeed);
    const firstRequest = earlier.find((each) => replyOf(each) && each.request.messages.length > 0)?.request ?? request;
    const active: Script =
      script && offersTools(firstRequest, script.tools) && usesScriptIn(prompt)
        ? script
        : {
            turns: [defaultCalls(firstRequest)],
            answer: `${DEFAULT_ANSWER} (ref ${hashLetters(replySeed, 8)})`,
            obeysFormat: true,
          };
    const turn = nextTurn(active, progress.turnsUsed, request);
    if (!Array.isArray(turn)) {
      progress.turnsUsed++;
      return respondWith(turn, request, replySeed);
    }
    const calls = allowedCalls(turn, request, firstRequest);
    const { answer = DEFAULT_ANSWER, obeysFormat, remarks, splitsText } = active;
    const text = obeysFormat ? formatAnswer(answer, request) : answer;
    const unsplitReply =
      calls.length > 0
        ? replyWithToolCalls(request, replySeed, calls, remarks?.[progress.turnsUsed])
        : exactReply(request, replySeed, { text });
    const reply = { ...unsplitReply, splitsText };
    if (calls.length > 0) progress.turnsUsed++;
    progress.repeatable.push({ request, reply });
    return reply;
  };
}

/** Picks the script's next response. An empty list of tool calls means that the model should give its final answer. */
function nextTurn({ turns = [], answer, isEndless }: Script, turnsUsed: number, request: ChatRequest): Turn {
  const last = turns.at(-1) ?? [];
  const repeatsLast =
    isEndless || (callsOfTurn(last).length > 0 ? request.toolChoice === 'required' : answer === undefined);
  return turns[turnsUsed] ?? (repeatsLast ? last : []);
}

/**
 * Calls to a tool that the program has stopped offering are dropped. A call to a tool that it never offered is kept,
 * because the script is imitating a model that makes a name up.
 */
const allowedCalls = (calls: PlannedCall[], request: ChatRequest, first: ChatRequest): PlannedCall[] =>
  calls
    .filter(({ name }) => advertisesTool(request, name) || !advertisesTool(first, name))
    .slice(0, request.toolChoice === 'none' ? 0 : request.maxCalls);

function respondWith(turn: Turn, request: ChatRequest, seed: string): ModelResponse {
  if (Array.isArray(turn)) return exactReply(request, seed, { calls: turn });
  if ('status' in turn) return { kind: 'error', ...turn, message: STATUS_CODES[turn.status] ?? 'Error' };
  if ('fault' in turn) return { kind: 'fault', ...turn, message: FAULT_MESSAGES[turn.fault] };
  return exactReply(request, seed, turn);
}

/**
 * Answers the requests that a file's top-level code sends while it loads. They may interleave, so each is answered
 * without regard to the others. The limit on tool calls ends a loop that never sends its results as tool messages.
 */
export function modelForModuleLoad(defaultCalls: DefaultToolCallPlanner, seed: string): Model {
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
export const scriptedReply = (request: ChatRequest, seed: string, calls: PlannedCall[], answer: string): Reply =>
  calls.length > 0
    ? replyWithToolCalls(request, seed, calls)
    : exactReply(request, seed, { text: formatAnswer(answer, request) });

/** Builds a reply that calls tools. Claude usually sends text with its calls, and Ollama's Responses API never does. */
function replyWithToolCalls(request: ChatRequest, seed: string, calls: PlannedCall[], remark?: string): Reply {
  const isSilent = request.answerFormat || request.wire === 'responses';
  const text = isSilent ? '' : (remark ?? (request.wire === 'anthropic' ? 'Let me look that up.' : ''));
  return exactReply(request, seed, { text, calls });
}

function exactReply(
  request: ChatRequest,
  seed: string,
  { text = '', thinking, calls: planned = [] }: { text?: string; thinking?: string; calls?: PlannedCall[] },
): Reply {
  // An id must go back exactly as it came, so each has a capital, as the ids of OpenAI and Anthropic do.
  const [prefix, length] = request.wire === 'anthropic' ? ['toolu_01X', 21] : ['call_X', 7];
  const calls = planned.map((call, index) => ({ ...call, id: prefix + hashLetters(`${seed} ${index}`, length) }));
  return {
    kind: 'reply',
    text,
    thinking,
    calls,
    inputTokens: estimateInputTokens(request),
    outputTokens: estimateMessageTokens({ text, calls }),
  };
}
