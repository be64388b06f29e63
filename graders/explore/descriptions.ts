// Lab step 4: the same questions, with the learner's description of the weather tool and with one word in its place.

import { asObject, asText, type Json } from '../base/json.ts';
import type { ToolCall } from '../endpoint/conversation.ts';
import type { LiveModel } from '../endpoint/live/forwarding.ts';
import { probeModel } from './probe-model.ts';

export const ONE_WORD = 'Data';

interface Question {
  text: string;
  /** Absent where the weather tool should be left alone. */
  wanted?: { city: string; unit?: string };
}

/** Few of them say "weather": the tool's name would give the answer away. */
const QUESTIONS: Question[] = [
  { text: 'What is the weather in Paris?', wanted: { city: 'Paris' } },
  { text: 'How hot is Tokyo, in fahrenheit?', wanted: { city: 'Tokyo', unit: 'fahrenheit' } },
  { text: 'Do I need a coat in Reykjavik today?', wanted: { city: 'Reykjavik' } },
  { text: 'Is it a good day for a picnic in Lima?', wanted: { city: 'Lima' } },
  { text: 'Should I pack an umbrella for Oslo?', wanted: { city: 'Oslo' } },
  { text: 'How many people live in Tokyo?' },
  { text: 'Give me some data on the history of Paris.' },
  { text: 'What is 12 times 12?' },
];

export interface Choice {
  calls: ToolCall[];
  isToolRight: boolean;
  areArgumentsRight: boolean;
}

export interface Comparison {
  question: string;
  own: Choice;
  oneWord: Choice;
}

/** `weather` is the learner's weather schema, and `others` the tools that are advertised beside it. */
export async function compareDescriptions(
  live: LiveModel,
  weather: Json,
  others: Json[],
  onProgress: (waitingFor: string) => void,
): Promise<Comparison[]> {
  const vague = { ...asObject(weather), function: { ...asObject(asObject(weather).function), description: ONE_WORD } };
  async function choose({ text, wanted }: Question, schema: Json): Promise<Choice> {
    const body = { messages: [{ role: 'user', content: text }], tools: [schema, ...others] };
    const { calls } = await probeModel(live, 'openai', body, 256);
    const call = calls.find(({ name }) => name === 'get_weather');
    const isToolRight = wanted ? call !== undefined : calls.length === 0;
    return { calls, isToolRight, areArgumentsRight: isToolRight && (!wanted || fits(call, wanted)) };
  }

  const comparisons: Comparison[] = [];
  for (const question of QUESTIONS) {
    onProgress(`Question ${comparisons.length + 1} of ${QUESTIONS.length}: waiting for ${live.name}`);
    comparisons.push({
      question: question.text,
      own: await choose(question, weather),
      oneWord: await choose(question, vague),
    });
  }
  return comparisons;
}

function fits(call: ToolCall | undefined, wanted: NonNullable<Question['wanted']>): boolean {
  const { city, unit = 'celsius', ...invented } = asObject(call?.args);
  if (Object.keys(invented).length > 0) return false;
  const units = wanted.unit ? [wanted.unit] : ['celsius', 'fahrenheit'];
  return asText(city).toLowerCase().startsWith(wanted.city.toLowerCase()) && units.includes(asText(unit));
}
