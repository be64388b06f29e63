// What a careful program asks besides its chats: is the server up, does it have the model, and will it load it?
import { asText, type Json, type JsonObject } from '../base/json.ts';
import { inFormat } from './answer-format.ts';
import { estimateInputTokens, estimateMessageTokens } from './tokens.ts';
import { WIRES } from './wires/index.ts';
import { closingFields, jsonLines, nativeAnswerFormat } from './wires/ollama.ts';
import { jsonPayload, type Payload, pieces, plainPayload } from './wires/wire.ts';

export const GENERATE_PATH = '/api/generate';

const described = (id: string): Json => ({ id, object: 'model', created: 0, owned_by: 'library' });

const listed = (name: string): Json => ({
  name,
  model: name,
  modified_at: '2026-01-01T00:00:00Z',
  size: 1,
  digest: '',
  details: { parent_model: '', format: 'gguf', family: '', families: [''], parameter_size: '', quantization_level: '' },
});

/** The reply to a request that is not a chat, or undefined if a real server has no such route. */
export function sideRoute(path: string, body: JsonObject, models: string[]): Payload | undefined {
  if (path.startsWith('/v1/models/')) return jsonPayload(described(path.slice('/v1/models/'.length)));
  switch (path) {
    case '/':
      return plainPayload('Ollama is running');
    case '/api/version':
      return jsonPayload({ version: '0.24.0' });
    case '/api/tags':
    case '/api/ps':
      return jsonPayload({ models: models.map(listed) });
    case '/api/show':
      return jsonPayload({ capabilities: ['completion', 'tools'], details: {}, model_info: {} });
    case '/api/pull':
      return body.stream === false ? jsonPayload({ status: 'success' }) : jsonLines([{ status: 'success' }]);
    case '/v1/models':
      return jsonPayload({ object: 'list', data: models.map(described) });
    case '/v1/messages/count_tokens':
      return jsonPayload({ input_tokens: estimateInputTokens(WIRES.anthropic.readRequest(body, {})) });
    case GENERATE_PATH:
      return generate(body);
    default:
      return undefined;
  }
}

/** With no prompt this only loads or unloads the model. It knows nothing of tools. */
function generate(body: JsonObject): Payload {
  const line = (fields: JsonObject): Json => ({
    model: body.model,
    created_at: new Date().toISOString(),
    response: '',
    ...fields,
  });
  if (!body.prompt) return jsonPayload(line({ done: true, done_reason: body.keep_alive === 0 ? 'unload' : 'load' }));
  const prompt = { role: 'user', text: asText(body.prompt), calls: [] };
  const text = inFormat('I am ready.', { answerFormat: nativeAnswerFormat(body), messages: [prompt] });
  const tokens = { inputTokens: estimateMessageTokens(prompt), outputTokens: estimateMessageTokens({ text, calls: [] }) };
  const done = { ...closingFields(tokens), context: [1] };
  if (body.stream === false) return jsonPayload(line({ ...done, response: text }));
  return jsonLines([...pieces(text).map((response) => line({ response, done: false })), line(done)]);
}
