// The requests that the mock server and a real Ollama must treat the same way, and how their replies are compared.
import { WEATHER_SCHEMA } from '../../fixtures/solution/student/tools.ts';

const question = { role: 'user', content: 'What is the weather in Tokyo, in fahrenheit?' };
const args = { city: 'Tokyo', unit: 'fahrenheit' };
const asks = (sent) => ({
  role: 'assistant',
  content: '',
  tool_calls: [{ id: 'call_abcdefgh', type: 'function', function: { name: 'get_weather', arguments: sent } }],
});
const result = (more) => ({ role: 'tool', tool_call_id: 'call_abcdefgh', content: '{"temperature":75}', ...more });
const anthropicShaped = { name: 'get_weather', input_schema: WEATHER_SCHEMA.function.parameters };
const withParameters = (parameters) => [{ type: 'function', function: { name: 'get_weather', parameters } }];

/** Tokenizers agree on prose, but not on a long run of x: SmolLM2 puts four in a token, and Qwen eight. */
const PROSE = 'The wind is light and the sky over the city is clear today. '.repeat(15);

function requestsTo(path, terms, echoed, misEchoed) {
  const ask = asks(echoed);
  const request = (messages, more) => ({
    path,
    body: { messages, tools: [WEATHER_SCHEMA], stream: false, ...terms, ...more },
  });
  const answered = (more) => request([question, ask, result(more)]);
  const requests = {
    question: request([question]),
    'question, streamed': request([question], { stream: true, stream_options: { include_usage: true } }),
    'question, with no word on streaming': request([question], { stream: undefined }),
    result: answered(),
    'result, streamed': request([question, ask, result()], { stream: true }),
    'chatty result': answered({ content: `{"temperature":75} ${PROSE}` }),
    'wrong id': answered({ tool_call_id: 'call_1' }),
    'no id': answered({ tool_call_id: undefined }),
    'no assistant turn': request([question, result()]),
    '[object Object]': answered({ content: '[object Object]' }),
    'role function': answered({ role: 'function' }),
    'call never answered': request([question, ask, { role: 'user', content: 'Well?' }]),
    'Anthropic-shaped tool': request([question], { tools: [anthropicShaped] }),
    'content is an object': answered({ content: { temperature: 75 } }),
    'content is a number': answered({ content: 75 }),
    'content is missing': answered({ content: undefined }),
    'content is a list of parts': answered({ content: [{ type: 'text', text: '75' }] }),
    'null content beside a call': request([question, { ...ask, content: null }, result()]),
    'arguments echoed in the other form': request([question, asks(misEchoed), result()]),
    'arguments echoed empty': request([question, asks(''), result()]),
    'properties is a list': request([question], { tools: withParameters({ type: 'object', properties: [] }) }),
    'tools is not a list': request([question], { tools: WEATHER_SCHEMA }),
    'messages is a string': request('Hello'),
    'no messages': request(undefined),
    'no model': request([question], { model: '' }),
  };
  return Object.entries(requests).map(([name, sent]) => [`${path}: ${name}`, sent]);
}

function responsesRequests() {
  const tool = { type: 'function', ...WEATHER_SCHEMA.function };
  const call = {
    type: 'function_call',
    call_id: 'call_abcdefgh',
    name: 'get_weather',
    arguments: JSON.stringify(args),
  };
  const output = { type: 'function_call_output', call_id: call.call_id, output: '{"temperature":75}' };
  const request = (input, more) => ({
    path: '/v1/responses',
    body: { input, tools: [tool], temperature: 0, max_output_tokens: 40, ...more },
  });
  const requests = {
    question: request([question]),
    'question as a string': request(question.content),
    'question, streamed': request([question], { stream: true }),
    result: request([question, call, output]),
    'result, streamed': request([question, call, output], { stream: true }),
    'chatty result': request([question, call, { ...output, output: `${output.output} ${PROSE}` }]),
    'wrong id': request([question, call, { ...output, call_id: 'fc_1' }]),
    'no call before the result': request([question, output], { previous_response_id: 'resp_1' }),
    'output is an object': request([question, call, { ...output, output: { temperature: 75 } }]),
    'arguments echoed as an object': request([question, { ...call, arguments: args }, output]),
    'unknown item': request([question, { type: 'tool_result' }]),
    'tools is not a list': request([question], { tools: tool }),
  };
  return Object.entries(requests).map(([name, sent]) => [`/v1/responses: ${name}`, sent]);
}

const SENTENCE = {
  type: 'object',
  properties: { sentence: { type: 'string', maxLength: 12 } },
  required: ['sentence'],
};
const greeting = { messages: [{ role: 'user', content: 'Say hello.' }], stream: false };
const oneToken = { prompt: 'Hello', options: { temperature: 0, num_predict: 2 } };

const OTHER_REQUESTS = {
  '/api/generate: load': { path: '/api/generate', body: {} },
  '/api/generate: prompt': { path: '/api/generate', body: { ...oneToken, stream: false } },
  '/api/generate: prompt, streamed': { path: '/api/generate', body: oneToken },
  '/v1/models: one model': { path: '/v1/models/' },
  '/api/chat: JSON answer': {
    path: '/api/chat',
    body: { ...greeting, format: SENTENCE, options: { temperature: 0, num_predict: 60 } },
  },
  '/v1/chat/completions: JSON answer': {
    path: '/v1/chat/completions',
    body: {
      ...greeting,
      temperature: 0,
      max_tokens: 60,
      response_format: { type: 'json_schema', json_schema: { name: 'reply', schema: SENTENCE } },
    },
  },
};

export const REQUESTS = Object.fromEntries([
  ...requestsTo('/v1/chat/completions', { temperature: 0, max_tokens: 40 }, JSON.stringify(args), args),
  ...requestsTo('/api/chat', { options: { temperature: 0, num_predict: 40 } }, args, JSON.stringify(args)),
  ...responsesRequests(),
  ...Object.entries(OTHER_REQUESTS),
]);

/** A request with no body is a GET, whose path ends in the model's name. */
export async function send(url, model, { path, body }) {
  const response = await (body
    ? fetch(url + path, { method: 'POST', body: JSON.stringify({ model, ...body }) })
    : fetch(url + path + model));
  return {
    status: response.status,
    type: response.headers.get('content-type').split(';')[0],
    text: await response.text(),
  };
}

export const framesOf = ({ text }) =>
  text.split('\n').flatMap((line) => (line.includes('{') ? JSON.parse(line.replace(/^data: /, '')) : []));

/** Every path in a reply with the type of its value, over all frames of a stream. Arguments are the model's choice. */
export function shapeOf(reply) {
  const paths = (value, path) =>
    typeof value === 'object' && value !== null && !path.endsWith('.arguments')
      ? Object.entries(value).flatMap(([key, child]) =>
          paths(child, `${path}.${typeof child === 'number' && Array.isArray(value) ? 0 : key}`),
        )
      : [`${path}: ${value === null ? 'null' : typeof value}`];
  return [...new Set(framesOf(reply).flatMap((frame) => paths(frame, '')))].sort();
}
