import type { IncomingHttpHeaders } from 'node:http';
import type { Json, JsonObject } from '../../base/json.ts';
import type { ChatRequest, Fault, FaultKind, Reply, WireName } from '../conversation.ts';

export interface Payload {
  contentType: string;
  text: string;
}

/** One HTTP format for chatting with a model. No reader throws, whatever JSON it is given. */
export interface Wire {
  name: WireName;
  path: string;
  readRequest(body: JsonObject, headers: IncomingHttpHeaders): ChatRequest;
  /** Reads a real server's unstreamed reply. */
  readReply(body: JsonObject): Reply;
  writeReply(reply: Reply, request: ChatRequest, body: JsonObject): Payload;
  writeError(status: number, message: string): Json;
}

export const jsonPayload = (value: Json): Payload => ({ contentType: 'application/json', text: JSON.stringify(value) });

export const refusal = (kind: FaultKind, message: string): Fault => ({ kind, message, refused: true });

/** Words with their trailing space: the pieces in which text is streamed. */
export const pieces = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];
