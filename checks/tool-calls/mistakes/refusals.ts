// A request that the server refuses, with the server's reason put into plain words.
// A trip is the record of one round-trip, and its `words` are the terms of the learner's language, for use in hints.
import { asList, asObject, isObject, type Json } from '../../../graders/base/json.ts';
import { clip, closestName, show } from '../../../graders/base/show.ts';
import { unloadedEnvHint } from '../../../graders/lab/authoring/explain/editing.ts';
import { withExplanation } from '../../../graders/lab/authoring/mistake.ts';
import type { Finding } from '../../../graders/lab/check.ts';
import {
  type RequestProblem,
  type RequestProblemKind,
  sendsArgumentsAsText,
} from '../../../graders/model/conversation.ts';
import { ANTHROPIC_MODEL } from '../../../graders/model/live/anthropic.ts';
import type { RecordedExchange } from '../../../graders/run/conversations.ts';
import { functionThatSent, type Trip } from '../trip.ts';

interface RefusedRequest {
  trip: Trip;
  exchange: RecordedExchange;
  fault: RequestProblem;
}

/** Names the key that was sent in place of `wanted`, if one is much like it. */
export function misspeltKeyHint(wanted: string, keys: string[]): string | undefined {
  const near = keys.includes(wanted) ? undefined : closestName(wanted, keys);
  return near && `You sent the key ${show(near)}, and the server reads only ${show(wanted)}, spelt exactly so.`;
}

const describeValueType = (value: Json | undefined): string =>
  Array.isArray(value) ? 'a list' : typeof value === 'string' ? 'a string' : show(value);

function malformedRequestHint({ trip: { words }, exchange, fault: { message, sent } }: RefusedRequest): string {
  if (message.startsWith('model'))
    return (
      misspeltKeyHint('model', Object.keys(exchange.request.body)) ??
      'Every request names the model that is to answer it, under the key "model".'
    );
  if (message.includes('not a JSON object') && typeof sent === 'string') {
    if (/^\w+=/.test(sent))
      return 'The body went out as a web form, not as JSON. With requests, pass it as json=, not as data=.';
    if (sent.startsWith('"'))
      return `The body was turned into JSON twice, so the server got one string. Use ${words.stringify} once, or not at all if your client does it.`;
    if (sent.startsWith('[{'))
      return `The body is a list. It must be ${words.object} that names the model, and holds that list under "messages".`;
    return sent
      ? `The body is not JSON. Make it from ${words.object} with ${words.stringify}.`
      : 'The request had no body. Check the name of the option that carries it.';
  }
  // Adding a Python dict to a list with extend adds its keys, of which "role" is the first.
  if (sent === 'role')
    return "A message's keys were added to the list, one by one, in place of the message. extend and += take a list of items; append adds one.";
  if (sent !== undefined && !isObject(sent)) {
    const advice = Array.isArray(sent)
      ? 'Add its items one by one.'
      : 'Only its content is text, so add the message as it is.';
    return `Each message is an object (with a role and its content), and this one is ${describeValueType(sent)}. ${advice}`;
  }
  const role = asObject(sent).role;
  if (message.includes('Unexpected role'))
    return role === 'system'
      ? 'Anthropic takes the system prompt beside the messages, under "system", and not as one of them.'
      : `A message's role is "user" or "assistant" here, and this one's is ${show(role)}.`;
  const [, found, field] = /unmarshal (\w+) into Go struct field \S*?(\w+) of/.exec(message) ?? [];
  return field
    ? `The server cannot read "${field}": it was given a value of the wrong kind (${found}). Compare it with the handout's.`
    : "The server's words say what it could not read.";
}

export function messageContentHint({ words }: Trip, sent: Json | undefined): string {
  const { content } = asObject(sent);
  const resultBlock = asList(content)
    .map(asObject)
    .find(({ type }) => type === 'tool_result');
  if (content === undefined || content === null) {
    const keys = Object.keys(asObject(sent));
    if (keys.length > 0 && !keys.some((key) => closestName('role', [key]) || key === 'role'))
      return 'This is a result on its own, and not a message. Put it, as text, in the content of a message whose role is "tool".';
    const others = keys.filter((key) => !/role|_id$|name|content/.test(key));
    const causes =
      others.length > 0
        ? `Its text is under ${show(others[0])}, which the server does not read.`
        : 'Either the key is left out, or the value given to it is empty: check that the tool returns its result.';
    return misspeltKeyHint('content', keys) ?? `This message has no "content". ${causes}`;
  }
  const sentAsText = resultBlock?.content ?? content;
  if (show(sentAsText) === '{}')
    return `The content is an empty object, which is what a promise becomes. Await the result, then turn it into a string with ${words.stringify}.`;
  if (isObject(content) && content.type) return 'Content blocks go in a list, even when there is only one.';
  return `A message's content is text, and this is ${isObject(sentAsText) ? words.object : describeValueType(sentAsText)}. Turn it into a string with ${words.stringify}.`;
}

export function toolShapeHint(trip: Trip, fault: RequestProblem | undefined): string {
  const { sent, message = '' } = fault ?? {};
  const wire = trip.opening?.request.wire;
  if (!Array.isArray(sent)) return 'tools is a list of schemas, even when there is only one.';
  const [tool] = sent;
  if (Array.isArray(tool) && tool.length === 1 && trip.words.accidentalList)
    return `One of the tools is a list that holds a schema, and not the schema itself. ${trip.words.accidentalList} Look for that, or for extra brackets.`;
  if (Array.isArray(tool))
    return 'tools holds a list inside its list. Pass one flat list of schemas: if your variable is already a list, it needs no more brackets.';
  if (!isObject(tool)) return `Each item of tools is a whole schema, and this one is ${describeValueType(tool)}.`;
  if (Object.keys(tool).length === 0) return 'One of the schemas in tools is still empty.';
  if (wire === 'anthropic')
    return 'Anthropic takes a tool with no wrapper: its name, its description, and its parameters under "input_schema".';
  if (wire === 'responses')
    return 'On /v1/responses a tool is flat: its name, description and parameters stand beside its type, with no "function" around them.';
  if (!message.includes('function.name'))
    return 'parameters is a JSON Schema: properties maps each name to its own schema, and required is a list of names.';
  const whose = tool.input_schema ? "This tool is in Anthropic's shape. " : '';
  return `${whose}Ollama reads a tool's name, description and parameters from inside its "function". It accepts other shapes without complaint, but the model then sees no tool.`;
}

const REFUSAL_HINTS: Record<
  RequestProblemKind,
  { code: string; hint: string | ((refused: RefusedRequest) => string) }
> = {
  malformed: { code: 'request-malformed', hint: malformedRequestHint },
  'messages-missing': {
    code: 'messages-missing',
    hint: ({ exchange: { request } }) => {
      const keys = Object.keys(request.body);
      const key = request.wire === 'responses' ? 'input' : 'messages';
      return (
        misspeltKeyHint(key, keys) ??
        `The conversation goes under the key "${key}", as a list of at least one message. This request has ${keys.includes(key) ? 'something else there' : `only ${show(keys)}`}.`
      );
    },
  },
  'content-type': {
    code: 'content-not-text',
    hint: ({ trip, fault }) => messageContentHint(trip, fault.sent),
  },
  'echoed-arguments': {
    code: 'echoed-arguments',
    hint: ({ trip, exchange }) =>
      `Send the arguments back in the form in which they came: here, ${sendsArgumentsAsText(exchange.request) ? 'a string of JSON' : trip.words.object}. Give the tool a copy, and leave the model's message alone.`,
  },
  'tool-shape': { code: 'tool-shape', hint: ({ trip, fault }) => toolShapeHint(trip, fault) },
  'max-tokens-missing': {
    code: 'max-tokens-missing',
    hint: ({ exchange }) =>
      misspeltKeyHint('max_tokens', Object.keys(exchange.request.body)) ??
      'Anthropic has no default for the length of an answer, so every request must give max_tokens, as a number.',
  },
  sampling: {
    code: 'sampling-refused',
    hint: "This version of Anthropic's API takes no temperature, top_p or top_k. Leave them out.",
  },
  thinking: {
    code: 'thinking-refused',
    hint: 'This model cannot think, and Ollama refuses a request that asks it to. Leave out think and reasoning_effort.',
  },
  'thinking-dropped': {
    code: 'thinking-dropped',
    hint: "With thinking on, the model's thinking block is part of its request for the tool. Send its content back whole, with every block in order.",
  },
  'block-shape': {
    code: 'block-refused',
    hint: 'Anthropic refuses a block that has an unknown key, or empty text. Send its own blocks back unchanged, and give a tool_result only its type, tool_use_id and content.',
  },
  'result-misplaced': {
    code: 'result-misplaced',
    hint: 'Anthropic has no "tool" role. A result is a tool_result block in a message of the user, before any text there.',
  },
  key: {
    code: 'key-refused',
    hint: 'Anthropic wants your key in the x-api-key header, and a key begins with sk-ant-. The grader puts one in the environment variable ANTHROPIC_API_KEY: send that value, not its name in quotes.',
  },
  version: {
    code: 'version-missing',
    hint: 'Anthropic wants a header anthropic-version on every request, such as 2023-06-01. Its SDK adds it for you.',
  },
  model: {
    code: 'model-refused',
    hint: `Anthropic serves only its own models. Use ${ANTHROPIC_MODEL}.`,
  },
  pairing: {
    code: 'call-unanswered',
    hint: "Each of the model's calls needs a result in the very next message, under that call's id, and each result needs its call in the message before.",
  },
};

/** The server's reason for refusing a request, as a finding. */
export function refusalFinding(trip: Trip, exchange: RecordedExchange | undefined): Finding | undefined {
  const fault = exchange?.request.faults.find(({ refused, kind }) => refused || kind === 'messages-missing');
  if (!exchange || !fault) return undefined;
  const { code, hint } = REFUSAL_HINTS[fault.kind];
  const said = fault.refused ? `${fault.status ?? 400}: ${clip(fault.message)}` : fault.message;
  const finding: Finding = {
    status: 'failed',
    mistake: code,
    message: fault.refused ? 'The server refused the request.' : 'The request holds no conversation.',
    expected: 'a request that the server accepts',
    seen: fault.sent === undefined ? said : `${said}; you sent ${show(fault.sent)}`,
    hint: typeof hint === 'string' ? hint : hint({ trip, exchange, fault }),
    where: functionThatSent(trip, exchange),
    step: exchange === trip.opening ? 1 : 3, // A round-trip sends the question in step 1, and the result in step 3.
    run: trip,
  };
  if (!fault.message.startsWith('model')) return finding;
  // The model's name may be missing because it was to come from a .env file that was never loaded.
  return withExplanation(finding, trip, (run) => ({ hint: unloadedEnvHint(run) ?? finding.hint }));
}
