// The routes other than chat, which programs use to check that the server is up, and to list, pull or load models.
import { asText, type Json, type JsonObject } from '../base/json.ts';
import { formatAnswer } from './answer-format.ts';
import { estimateInputTokens, estimateMessageTokens } from './tokens.ts';
import { WIRE_FORMATS } from './wires/index.ts';
import { finalChunkFields, jsonLines, nativeAnswerFormat } from './wires/ollama.ts';
import { type HttpBody, jsonBody, plainTextBody, streamChunks } from './wires/wire.ts';

export const GENERATE_PATH = '/api/generate';

const openAiModel = (id: string): Json => ({ id, object: 'model', created: 0, owned_by: 'library' });

const ollamaModel = (name: string): Json => ({
  name,
  model: name,
  modified_at: '2026-01-01T00:00:00Z',
  size: 1,
  digest: '',
  details: { parent_model: '', format: 'gguf', family: '', families: [''], parameter_size: '', quantization_level: '' },
});

/** The reply to a request that is not a chat, or undefined if a real server has no such route. */
export function nonChatReply(path: string, body: JsonObject, models: string[]): HttpBody | undefined {
  if (path.startsWith('/v1/models/')) return jsonBody(openAiModel(path.slice('/v1/models/'.length)));
  switch (path) {
    case '/':
      return plainTextBody('Ollama is running');
    case '/api/version':
      return jsonBody({ version: '0.24.0' });
    case '/api/tags':
    case '/api/ps':
      return jsonBody({ models: models.map(ollamaModel) });
    case '/api/show':
      return jsonBody({ capabilities: ['completion', 'tools'], details: {}, model_info: {} });
    case '/api/pull':
      return body.stream === false ? jsonBody({ status: 'success' }) : jsonLines([{ status: 'success' }]);
    case '/v1/models':
      return jsonBody({ object: 'list', data: models.map(openAiModel) });
    case '/v1/messages/count_tokens':
      return jsonBody({ input_tokens: estimateInputTokens(WIRE_FORMATS.anthropic.readRequest(body, {})) });
    case GENERATE_PATH:
      return ollamaGenerateResponse(body);
    default:
      return undefined;
  }
}

/**
 * Serves Ollama's `/api/generate`, which does not support tools. Without a prompt, it only loads or unloads the model.
 */
function ollamaGenerateResponse(body: JsonObject): HttpBody {
  const line = (fields: JsonObject): Json => ({
    model: body.model,
    created_at: new Date().toISOString(),
    response: '',
    ...fields,
  });
  if (!body.prompt) return jsonBody(line({ done: true, done_reason: body.keep_alive === 0 ? 'unload' : 'load' }));
  const prompt = { role: 'user', text: asText(body.prompt), calls: [] };
  const text = formatAnswer('I am ready.', { answerFormat: nativeAnswerFormat(body), messages: [prompt] });
  const tokens = {
    inputTokens: estimateMessageTokens(prompt),
    outputTokens: estimateMessageTokens({ text, calls: [] }),
  };
  const done = { ...finalChunkFields(tokens), context: [1] };
  if (body.stream === false) return jsonBody(line({ ...done, response: text }));
  return jsonLines([...streamChunks(text).map((response) => line({ response, done: false })), line(done)]);
}
