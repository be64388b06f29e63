// What a lab's author writes to say how the model answers.
import { advertisesTool, type ChatRequest, type Exchange, type ToolCall } from './conversation.ts';

export type PlannedCall = Omit<ToolCall, 'id'>;

export const FAULTS = ['timeout', 'disconnect', 'garbled'] as const;

/** The server's response to one request. */
export type Turn =
  | PlannedCall[]
  | { text?: string; thinking?: string; calls?: PlannedCall[] }
  | { status: number; retryAfterSeconds?: number }
  | { fault: (typeof FAULTS)[number] };

/** What the scripted model says in one conversation. */
export interface Script {
  /** The script is used only in a conversation that offers all of these tools. */
  tools?: string[];
  /** Each request uses up the next turn. */
  turns?: Turn[];
  /** The reply once the turns are used up. Without it, a last turn that has no calls is repeated. */
  answer?: string;
  /** Text to send along with each turn that is a list of calls. Without it, only Anthropic's replies have some. */
  remarks?: string[];
  /** In Anthropic's format, each paragraph is a block of its own, and the last of several follows the calls. */
  splitsText?: boolean;
  /** The last turn is repeated for ever, even if it has calls. */
  isEndless?: boolean;
  /** If a request asks for JSON, `answer` is put inside JSON of that shape, as a real model's would be. */
  obeysFormat?: boolean;
}

/**
 * A script, or a function that chooses the response to each request. `earlier` holds the requests and answers so far in
 * the run, whichever server they went to.
 */
export type ScriptedModel = Script | ((request: ChatRequest, earlier: Exchange[]) => Turn);

/**
 * The scripted models of a test case. `servers` maps a host and port to a model, and `model` answers at every other
 * address.
 */
export interface ScriptedServers {
  model?: ScriptedModel;
  servers?: Record<string, ScriptedModel | 'down'>;
}

/** Guesses the tool calls that a real model would make, for a conversation that has no script. */
export type DefaultToolCallPlanner = (firstRequest: ChatRequest) => PlannedCall[];

/**
 * Returns a test case's script. If its model is a function, the replies are not known in advance, so the script is
 * empty.
 */
export const scriptOf = ({ model }: ScriptedServers): Script => (typeof model === 'object' ? model : {});

export const callsOfTurn = (turn: Turn): PlannedCall[] =>
  Array.isArray(turn) ? turn : ('calls' in turn && turn.calls) || [];

/** The tools that a case's first request must advertise. */
export const scriptedTools = (testCase: ScriptedServers): string[] => scriptOf(testCase).tools ?? [];

/** The tool calls that a test case scripts, as one list for each model reply that makes any. */
export const scriptedCalls = (testCase: ScriptedServers): PlannedCall[][] =>
  (scriptOf(testCase).turns ?? []).map(callsOfTurn).filter((calls) => calls.length > 0);

export const offersTools = (request: ChatRequest, tools: string[] = []): boolean =>
  tools.every((name) => advertisesTool(request, name));

/**
 * Whether a test case names the tools that the program must offer, scripts only tool calls, and has no `servers`. Such
 * a case is judged on one of the program's conversations. Any other case is judged on all of the run's requests.
 */
export function isToolConversation(testCase: ScriptedServers): boolean {
  const { tools = [], turns = [] } = scriptOf(testCase);
  return !testCase.servers && tools.length > 0 && turns.every(Array.isArray);
}

const isFaultTurn = (turn: Turn): boolean => 'status' in turn || 'fault' in turn;

/** Whether a server may fail on purpose. One that is `'down'` does, and one whose model is a function might. */
export const mayScriptFaults = ({ model, servers = {} }: ScriptedServers): boolean =>
  [model ?? {}, ...Object.values(servers)].some((each) => typeof each !== 'object' || each.turns?.some(isFaultTurn));
