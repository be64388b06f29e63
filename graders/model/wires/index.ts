import { anthropicWireFormat } from './anthropic.ts';
import { ollamaWireFormat } from './ollama.ts';
import { openaiWireFormat } from './openai.ts';
import { responsesApiWireFormat } from './responses.ts';

/** The HTTP formats in which a program can chat with the mock server. */
export const WIRE_FORMATS = {
  openai: openaiWireFormat,
  responses: responsesApiWireFormat,
  ollama: ollamaWireFormat,
  anthropic: anthropicWireFormat,
};
