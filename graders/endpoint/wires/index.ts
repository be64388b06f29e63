import { anthropic } from './anthropic.ts';
import { ollama } from './ollama.ts';
import { openai } from './openai.ts';

export const WIRES = { openai, ollama, anthropic };
