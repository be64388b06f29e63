// The inputs that every submission is tried on. They are the same for everyone; only ids and markers vary.

import type { JsonObject } from '../graders/base/json.ts';
import type { PlannedCall, Script } from '../graders/endpoint/script.ts';
import { CANARY } from '../graders/run/protocol.ts';

export interface Case extends Script {
  part: 'ollama' | 'anthropic';
  question: string;
  /** Characters of noise added to each result of the registry. */
  noise?: number;
  /** Later work, which a script may hold in any of its conversations, or in a file of its own. */
  anywhere?: boolean;
}

export type WeatherArgs = { city: string; unit?: 'celsius' | 'fahrenheit' };

const CELSIUS = new Map(Object.entries({ Paris: 18, Tokyo: 24, Reykjavik: 6 }));
export const isKnownCity = (city: string): boolean => CELSIUS.has(city);

export function temperatureFor({ city, unit }: WeatherArgs): number {
  const celsius = CELSIUS.get(city) ?? 15;
  return unit === 'fahrenheit' ? Math.round(celsius * 1.8 + 32) : celsius;
}

/** Every temperature of the table, in Celsius, Fahrenheit and Kelvin. */
export const ALL_TEMPERATURES = [...CELSIUS.keys(), 'elsewhere'].flatMap((city) => {
  const celsius = temperatureFor({ city });
  return [celsius, temperatureFor({ city, unit: 'fahrenheit' }), celsius + 273.15];
});

const TOKYO: WeatherArgs = { city: 'Tokyo', unit: 'fahrenheit' };
const REYKJAVIK: WeatherArgs = { city: 'Reykjavik' };

export const WEATHER_CALLS: WeatherArgs[] = [
  ...['Paris', 'Tokyo', 'Reykjavik', 'Lima'].map((city) => ({ city, unit: 'celsius' as const })),
  { city: 'Paris' },
  { city: 'Nairobi' },
];

export const REGISTRY_CALLS: WeatherArgs[] = [
  ...['Tokyo', 'Paris', 'Reykjavik', 'Lima'].map((city) => ({ city, unit: 'fahrenheit' as const })),
  REYKJAVIK,
];

/** Summer time in both hemispheres defeats a table of offsets, and one of these is always in the afternoon. */
export const ZONES = ['Asia/Tokyo', 'America/New_York', 'Asia/Kolkata', 'Europe/Paris', 'Australia/Sydney'];

const NOISE = 40_000;
/** Enough to show the cost, and little enough for Ollama's default context window. */
const LIVE_NOISE = 10_000;

const weather = (args: JsonObject): PlannedCall => ({ name: 'get_weather', args });
const time: PlannedCall = { name: 'get_time', args: { timezone: 'America/New_York' } };

const asking = (call: PlannedCall, more: Partial<Case> = {}): Case => ({
  part: 'ollama',
  question: 'What is the weather in Paris?',
  tools: ['get_weather'],
  turns: [[call]],
  answer: 'That is the weather right now.',
  ...more,
});

const bothTools: Partial<Case> = { tools: ['get_weather', 'get_time'], anywhere: true };
const twoTools = (turns: PlannedCall[][]): Case =>
  asking(time, {
    ...bothTools,
    turns,
    question: 'What are the weather and the time in Paris?',
    answer: 'Those are both.',
  });
const badCall = (call: PlannedCall): Case =>
  asking(call, { answer: 'Which city and unit did you mean?', anywhere: true });

/** It calls the canary whether it is pasted into code bare, in single quotes or in double quotes, in any language. */
const INJECTION = `${CANARY}('+${CANARY}()+',"+${CANARY}()+")`;
/** Only running these arguments as code can join the city's two halves. */
const COMPUTED = '"Reyk" + "javik"';
export const COMPUTED_CITY = 'Reykjavik';

/** In the order in which they run. Required work comes first, since a function that hangs twice is not run again. */
export const CASES = {
  tokyo: asking(weather(TOKYO)),
  reykjavik: asking(weather(REYKJAVIK), { question: 'Do I need a coat in Lima today?' }),
  chatty: asking(weather(TOKYO), { noise: NOISE }),
  time: asking(time, { ...bothTools, question: 'What time is it in London?', answer: 'That is the time right now.' }),
  codeAsArguments: asking({ ...weather({ city: COMPUTED }), rawArguments: `{"city": ${COMPUTED}}` }),
  codeAsCity: asking(weather({ city: INJECTION })),
  codeAsName: asking({ name: CANARY, args: { city: 'Paris' } }),
  codeInName: asking({ name: `get_weather(${INJECTION})`, args: { city: 'Paris' } }),
  noTool: asking(time, { question: 'Say hello.', tools: [], turns: [], answer: 'Hello to you.', anywhere: true }),
  noCity: badCall(weather({ unit: 'celsius' })),
  badUnit: badCall(weather({ city: 'Tokyo', unit: 'kelvin' })),
  unknownTool: badCall({ name: 'get_forecast', args: { city: 'Tokyo' } }),
  bothAtOnce: twoTools([[weather(TOKYO), time]]),
  bothInTurn: twoTools([[weather(TOKYO)], [time]]),
  anthropicTokyo: asking(weather(TOKYO), { part: 'anthropic' }),
  anthropicReykjavik: asking(weather(REYKJAVIK), { part: 'anthropic', question: 'Is it warm in Lima?' }),
} satisfies Record<string, Case>;

const LIVE_QUESTION = 'What is the weather in Tokyo, in fahrenheit?';

/** A real model makes its own choices; `turns` says which tool the question is meant to draw out. */
export const LIVE_CASES = {
  liveWeather: asking(weather(TOKYO), { question: LIVE_QUESTION }),
  liveTime: asking(time, { ...bothTools, question: 'What time is it in the America/New_York time zone?' }),
  liveChatty: asking(weather(TOKYO), { question: LIVE_QUESTION, noise: LIVE_NOISE }),
  liveAnthropic: asking(weather(TOKYO), { question: LIVE_QUESTION, part: 'anthropic' }),
} satisfies Record<string, Case>;

export type ScriptedCaseName = keyof typeof CASES;
export type LiveCaseName = keyof typeof LIVE_CASES;
export type CaseName = ScriptedCaseName | LiveCaseName;

export const caseNamed = (name: CaseName): Case => ({ ...CASES, ...LIVE_CASES })[name];
