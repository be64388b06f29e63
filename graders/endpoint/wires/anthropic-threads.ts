import { asList, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Reply } from '../conversation.ts';
import { messageIdOf, writeBlocks } from './anthropic.ts';

/** The histories that Anthropic's API keeps for a request with `thread`, whose sequel then sends only its new turn. */
export class Threads {
  readonly #bodies = new Map<string, JsonObject>();

  /** `body` with the history that it continues, if it continues one. */
  completed(body: JsonObject): JsonObject {
    const earlier = this.#bodies.get(asText(asObject(body.thread).previous_message_id));
    return earlier ? { ...earlier, ...body, messages: [...asList(earlier.messages), ...asList(body.messages)] } : body;
  }

  keep(body: JsonObject, reply: Reply): void {
    if (!body.thread) return;
    const messages = [...asList(body.messages), { role: 'assistant', content: writeBlocks(reply) }];
    this.#bodies.set(messageIdOf(reply), { tools: body.tools, system: body.system, messages });
  }
}
