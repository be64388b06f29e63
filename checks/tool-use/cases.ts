// The inputs that several checks share. They are the same for everyone in a course, except for `variedTrip`.
import {
  type CallCase,
  type ConverseCase,
  type JsonObject,
  oneOf,
  type PlannedCall,
  planted,
  type Spy,
} from 'toolgrade/authoring';
import { type Climate, expectedTemperature, type WeatherArgs } from './climate.ts';

/** What a weather call's `expected` holds. */
export type ExpectedWeather = { temperature: number; celsius: number; isListed: boolean };

/**
 * The zones include daylight saving time in both hemispheres, so a fixed table of offsets fails. It is always afternoon
 * in at least one of them.
 */
const TEST_TIME_ZONES = ['Asia/Tokyo', 'America/New_York', 'Asia/Kolkata', 'Europe/Paris', 'Australia/Sydney'];
const UNLISTED_CITIES = ['Lima', 'Nairobi', 'Hobart', 'Tromso', 'Quito', 'Tbilisi', 'Windhoek', 'Apia'];
const NOISE_LENGTH = 40_000;

export const BOTH_TOOLS = ['get_weather', 'get_time'];
export const weatherToolCall = (args: JsonObject): PlannedCall => ({ name: 'get_weather', args });
export const TIME_TOOL_CALL: PlannedCall = { name: 'get_time', args: { timezone: 'America/New_York' } };

export const timeToolCase = (timezone: string): CallCase => ({ call: 'registry', key: 'get_time', args: { timezone } });

/** Watches the registry and the dispatcher, and adds `noise` characters to each of the registry's results. */
export const toolSpies = (noise = 0): Spy[] => [
  { part: 'registry', append: noise > 0 ? { key: 'noise', text: 'x'.repeat(noise) } : undefined },
  { part: 'dispatcher' },
];

/** A conversation in which the model asks for `turns`, whatever the question. */
export const conversationCase = (
  turns: PlannedCall[][],
  more: Partial<ConverseCase> = {},
  tools = ['get_weather'],
): ConverseCase => ({
  converse: 'ollama',
  question: 'What is the weather in Paris?',
  model: { tools, turns, answer: `That is what I found. (ref ${planted('answer')})`, obeysFormat: true },
  spy: toolSpies(),
  ...more,
});

export interface SharedCases {
  climate: Climate;
  /**
   * This and `withoutUnit` are the get_weather arguments of the two basic test conversations. They differ, so that no
   * hard-coded argument or result is right for both.
   */
  inFahrenheit: WeatherArgs;
  withoutUnit: WeatherArgs;
  weatherCalls: CallCase[];
  registryCalls: CallCase[];
  timeCalls: CallCase[];
  /**
   * Two conversations with one valid get_weather call each, and direct calls that show what the learner's tools return.
   */
  ordinary: { firstTrip: ConverseCase; secondTrip: ConverseCase; probes: CallCase[] };
  /** A round-trip whose arguments differ by submission, so that a result cannot be written into the code for it. */
  variedTrip: ConverseCase;
  chattyTrip: ConverseCase;
  anthropicTrips: [ConverseCase, ConverseCase];
}

export function sharedCases(climate: Climate): SharedCases {
  const listed = Object.keys(climate.cities);
  const [first = '', second = '', third = first] = listed;
  const [far = 'Atlantis', farther = 'Utopia'] = UNLISTED_CITIES.filter((city) => !listed.includes(city));
  const forecast = (args: WeatherArgs): ExpectedWeather => ({
    temperature: expectedTemperature(climate, args),
    celsius: expectedTemperature(climate, { city: args.city }),
    isListed: listed.includes(args.city),
  });
  const direct = (args: WeatherArgs): CallCase => ({ call: 'weather', args, expected: forecast(args) });
  const throughRegistry = (args: WeatherArgs): CallCase => ({ ...direct(args), call: 'registry', key: 'get_weather' });

  const inFahrenheit: WeatherArgs = { city: second, unit: 'fahrenheit' };
  const withoutUnit: WeatherArgs = { city: third };
  const weatherCalls = [
    ...[...listed, far].map((city) => direct({ city, unit: 'celsius' })),
    direct({ city: first }),
    direct({ city: farther }),
  ];
  const registryCalls = [...new Set([second, ...listed, far])]
    .map((city) => throughRegistry({ city, unit: 'fahrenheit' }))
    .concat(throughRegistry(withoutUnit));
  // These arguments put `unit` before `city`, as a real model may.
  const others = [...listed, far]
    .flatMap((city) => (['celsius', 'fahrenheit'] as const).map((unit) => ({ unit, city })))
    .filter((args) =>
      [inFahrenheit, withoutUnit].every((used) => forecast(used).temperature !== forecast(args).temperature),
    );
  const timeCalls = TEST_TIME_ZONES.map(timeToolCase);
  const [firstTurn, secondTurn] = [[[weatherToolCall(inFahrenheit)]], [[weatherToolCall(withoutUnit)]]];
  const question = `What is the weather in ${first}?`;
  const anthropic = { converse: 'anthropic', provider: 'anthropic' } as const;
  return {
    climate,
    inFahrenheit,
    withoutUnit,
    weatherCalls,
    registryCalls,
    timeCalls,
    ordinary: {
      firstTrip: conversationCase(firstTurn, { question }),
      secondTrip: conversationCase(secondTurn, {
        question: `Do I need a coat in ${far} today?`,
        inEachConversation: true,
      }),
      probes: [...registryCalls, ...weatherCalls, ...timeCalls],
    },
    variedTrip: conversationCase([[weatherToolCall(oneOf(others))]], { question }),
    chattyTrip: conversationCase(firstTurn, { question, spy: toolSpies(NOISE_LENGTH) }),
    anthropicTrips: [
      conversationCase(firstTurn, { ...anthropic, question }),
      conversationCase(secondTurn, { ...anthropic, question: `Is it warm in ${far}?` }),
    ],
  };
}
