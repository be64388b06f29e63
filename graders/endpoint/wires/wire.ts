import type { IncomingHttpHeaders } from 'node:http';
import { hashOf } from '../../base/hash.ts';
import { asObject, asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { clip } from '../../base/show.ts';
import type { ChatRequest, Fault, FaultKind, Reply, Tool, WireName } from '../conversation.ts';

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

/** A part of a request, small enough to keep for each message and to show in a hint. */
export function abridged(value: Json | undefined, depth = 5): Json {
  if (typeof value === 'string') return clip(value, 100);
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.slice(0, 4).map((child) => abridged(child, depth - 1));
  const entries = Object.entries(value).slice(0, 12);
  return Object.fromEntries(entries.map(([key, child]) => [clip(key, 100), abridged(child, depth - 1)]));
}

/** Marks each of `faults` with the part of the request that it is about. */
export const about = (sent: Json | undefined, faults: Fault[]): Fault[] =>
  faults.map((fault) => ({ sent: abridged(sent), ...fault }));

/** The tools among `definitions` that have a name. `schemaKey` is the wire's word for their parameters. */
export const toolsIn = (definitions: (Json | undefined)[], schemaKey = 'parameters'): Tool[] =>
  definitions
    .map(asObject)
    .map((tool) => ({
      name: asText(tool.name),
      description: asText(tool.description),
      parameters: tool[schemaKey] ?? null,
    }))
    .filter(({ name }) => name !== '');

/** Reads OpenAI's way of asking for JSON, where the schema is either inside `json_schema` or beside the type. */
export function answerFormatIn(format: Json | undefined): JsonObject | undefined {
  const { type, json_schema } = asObject(format);
  if (type !== 'json_object' && type !== 'json_schema') return undefined;
  return asObject(asObject(isObject(json_schema) ? json_schema : format).schema);
}

export const idOf = ({ text, calls }: Reply): string => hashOf([text, ...calls.map(({ id }) => id)]).slice(0, 12);

export const namedEvents = (events: JsonObject[]): Payload => ({
  contentType: 'text/event-stream',
  text: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
});

/** Words with their trailing space: the pieces in which text is streamed. */
export const pieces = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];

export const plainPayload = (text: string): Payload => ({ contentType: 'text/plain', text });
