import type { Json } from '../base/json.ts';

const MODEL = 'qwen2.5:7b';
const listing = { models: [{ name: MODEL, model: MODEL, size: 1, digest: '', details: {} }] };

/** What a careful program asks before it chats: is the server up, and does it have the model? */
export const DISCOVERY: ReadonlyMap<string, Json> = new Map<string, Json>([
  ['/', 'Ollama is running'],
  ['/api/version', { version: '0.24.0' }],
  ['/api/tags', listing],
  ['/api/ps', listing],
  ['/api/show', { capabilities: ['completion', 'tools'], details: {}, model_info: {} }],
  ['/api/pull', { status: 'success' }],
  ['/v1/models', { object: 'list', data: [{ id: MODEL, object: 'model', created: 0, owned_by: 'library' }] }],
]);
