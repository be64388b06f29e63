import { anthropic } from './anthropic.ts';
import { ollama } from './ollama.ts';
import { openai } from './openai.ts';
import { responses } from './responses.ts';

export const WIRE_FORMATS = { openai, responses, ollama, anthropic };
