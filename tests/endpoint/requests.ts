// The requests that the scripted endpoint and a real Ollama must treat alike, and how their replies are compared.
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

/** Tokenizers agree on prose. They do not on the lab's run of x, which SmolLM2 counts by fours and Qwen by eights. */
const PROSE = 'The wind is light and the sky over the city is clear today. '.repeat(40);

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

export const REQUESTS = Object.fromEntries([
  ...requestsTo('/v1/chat/completions', { temperature: 0, max_tokens: 40 }, JSON.stringify(args), args),
  ...requestsTo('/api/chat', { options: { temperature: 0, num_predict: 40 } }, args, JSON.stringify(args)),
]);

export async function send(url, model, { path, body }) {
  const response = await fetch(url + path, { method: 'POST', body: JSON.stringify({ model, ...body }) });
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
      ? Object.entries(value).flatMap(([key, child]) => paths(child, `${path}.${key}`))
      : [`${path}: ${value === null ? 'null' : typeof value}`];
  return [...new Set(framesOf(reply).flatMap((frame) => paths(frame, '')))].sort();
}
