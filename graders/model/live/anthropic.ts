import { errorMessageOf, MachineError } from '../../base/errors.ts';
import { isObject, parseJson } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import type { ModelRequest, ModelResponse } from '../conversation.ts';
import { NEWER_API_VERSION } from '../wires/anthropic-rules.ts';
import { WIRE_FORMATS } from '../wires/index.ts';
import { forwardedBody, type LiveModel, withCallIds } from './forwarding.ts';

export const ANTHROPIC_MODEL = 'claude-haiku-4-5';
/**
 * Forwards requests to Anthropic, so the API key never leaves the grader's process. It does not use Anthropic's SDK,
 * which a Python learner's repository lacks. `ANTHROPIC_BASE_URL` may name another server, such as Ollama. If that
 * server does not know Anthropic's model, `localModel` is used instead.
 */
export async function connectAnthropic(localModel: string): Promise<LiveModel> {
  const apiKey = process.env.ANTHROPIC_API_KEY;
  if (!apiKey) throw new MachineError('ANTHROPIC_API_KEY is not set. Set it to use a real Anthropic model.');
  const url = `${(process.env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com').replace(/\/$/, '')}/v1/messages`;
  const headers = {
    'content-type': 'application/json',
    authorization: `Bearer ${apiKey}`,
    'anthropic-version': NEWER_API_VERSION,
  };
  // Some servers quote the key in their errors. A very short key is a dummy, and could match ordinary text.
  const withoutKey = (text: string): string => (apiKey.length < 8 ? text : text.replaceAll(apiKey, '[key]'));

  const hasCustomServer = Boolean(process.env.ANTHROPIC_BASE_URL);
  const model: LiveModel = {
    name: ANTHROPIC_MODEL,
    server: hasCustomServer ? 'ANTHROPIC_BASE_URL' : 'Anthropic',
    answer,
  };

  async function answer(prompt: ModelRequest): Promise<ModelResponse> {
    const { name } = model;
    if (prompt.request.wire !== 'anthropic') return { kind: 'refused', status: 404, message: 'Not found' };
    const failed = (reason: string): ModelResponse => ({
      kind: 'unavailable',
      message: `the server failed: ${withoutKey(reason).slice(0, 200)}`,
    });
    try {
      const signal = AbortSignal.any([prompt.signal, AbortSignal.timeout(LIMITS.liveRequestSeconds * 1000)]);
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body: JSON.stringify(forwardedBody(prompt, name)),
        signal,
      });
      const text = await response.text();
      if (response.status === 404 && hasCustomServer && name !== localModel) {
        model.name = localModel;
        return answer(prompt);
      }
      const body = parseJson(withoutKey(text));
      if (!response.ok || !isObject(body)) return failed(`${response.status} ${text}`);
      return withCallIds(WIRE_FORMATS.anthropic.readReply(body));
    } catch (error) {
      return failed(errorMessageOf(error));
    }
  }
  return model;
}
