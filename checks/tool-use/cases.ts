// The test cases that several checks share. Every submission meets the same kinds of input, and `oneOf` picks values
// at random for each. `planted` stands for a random word. A trip is a round-trip: question, call, result and answer.
import {
  type CallCase,
  type ConverseCase,
  type JsonObject,
  oneOf,
  type PlannedCall,
  planted,
  replyOf,
  type Script,
  type Seen,
  type Spy,
} from 'toolgrade/authoring';
import type { Climate, WeatherArgs } from './climate.ts';
import { OTHER_ZONES, QUARTER_HOUR_ZONE, THREE_PART_ZONE, UNKNOWN_ZONE } from './zones.ts';

const UNLISTED_CITIES = ['Lima', 'Nairobi', 'Hobart', 'Tromso', 'Quito', 'Tbilisi', 'Windhoek', 'Apia'];
/** Each has a space, an apostrophe and an accent, which code that reads or writes JSON by hand gets wrong. */
const AWKWARD_CITIES = ["Val d'Isère", "Pont l'Évêque", "Santa Bárbara d'Oeste", "Château d'Oex", "Olho d'Água"];
const NOISE_LENGTH = 40_000;
/** No two zones are 3 hours 17 minutes apart, so a time that was read earlier is right for no zone. */
export const CLOCK_BEHIND_MS = (3 * 60 + 17) * 60_000;

const answerWith = (points: string[]): string =>
  ['That is what I found.', points.join('\n'), `Is there anything else? (ref ${planted('answer')})`].join('\n\n');
const ANSWER = answerWith(['- I can ask for "tools", but not run them.', "- I'm a scripted model."]);
const LONG_ANSWER = answerWith(
  [...'ABCDEFGHIJKL'].map((letter) => `- **Point ${letter}:** a real answer about São Paulo can run to many lines.`),
);
const REMARK = `Let me look that up.\n\nI will use one of your tools.\n\nThis will not take long. (ref ${planted('remark')})`;

export const BOTH_TOOLS = ['get_weather', 'get_time'];
export const weatherToolCall = (args: JsonObject): PlannedCall => ({ name: 'get_weather', args });
export const timeToolCall = (timezone: string): PlannedCall => ({ name: 'get_time', args: { timezone } });

/** Records calls of the learner's dispatcher and registry of tools, and adds `noise` characters to a tool's result. */
export const toolSpies = (noise = 0): Spy[] => [
  { part: 'registry', append: noise > 0 ? { key: 'noise', text: 'x'.repeat(noise) } : undefined },
  { part: 'dispatcher' },
];

/** A conversation in which the model asks for `turns`, whatever the question. */
export const conversationCase = (
  turns: PlannedCall[][],
  more: Partial<ConverseCase> = {},
  script: Script = {},
): ConverseCase => ({
  converse: 'ollama',
  question: 'What is the weather in Paris?',
  model: { tools: ['get_weather'], turns, answer: ANSWER, obeysFormat: true, ...script },
  spy: toolSpies(),
  ...more,
});

/**
 * Limits on the filler text that a real model is sent. The maximum is enough to show the cost in tokens, and still fits
 * Ollama's default context window.
 */
const LIVE_NOISE = { min: 800, max: 10_000, charactersPerToken: 8, secondsToRead: 45 };

/**
 * Returns how many characters of filler to add to a tool's result: as many as the model can read in `secondsToRead`,
 * judging by the speed of the first request in a run without filler.
 */
export function noiseLengthForModelSpeed({ exchanges: [first] }: Pick<Seen, 'exchanges'>): number {
  const tokensPerSecond = (replyOf(first)?.inputTokens ?? 0) / (first?.seconds || 0.001);
  const readable = tokensPerSecond * LIVE_NOISE.secondsToRead * LIVE_NOISE.charactersPerToken;
  const inWholeHundreds = Math.floor(readable / 100) * 100;
  return Math.min(LIVE_NOISE.max, Math.max(LIVE_NOISE.min, inWholeHundreds));
}

export interface SharedCases {
  climate: Climate;
  /**
   * This and `withoutUnit` are the get_weather arguments of the two basic test conversations. They differ, so that no
   * hard-coded argument or result is right for both.
   */
  inFahrenheit: WeatherArgs;
  withoutUnit: WeatherArgs;
  /** Each of these three makes many direct calls of a tool, in one run. */
  weatherCalls: CallCase;
  registryCalls: CallCase;
  timeCalls: CallCase;
  /**
   * Two conversations with one valid get_weather call each, and direct calls that show what the learner's tools return.
   */
  ordinary: { firstTrip: ConverseCase; secondTrip: ConverseCase; probes: CallCase[] };
  /** A round-trip in which all that the handout leaves free is awkward: the question, the call and the model's text. */
  variedTrip: ConverseCase;
  chattyTrip: ConverseCase;
  timeTrip: ConverseCase;
  anthropicTrips: [ConverseCase, ConverseCase];
  directAnswer: ConverseCase;
  unknownTool: ConverseCase;
  /** A real model makes its own choices; a case's turns say which tool its question should make it ask for. */
  liveWeather: ConverseCase;
  liveChatty: ConverseCase;
}

export function sharedCases(climate: Climate): SharedCases {
  const listed = Object.keys(climate.cities);
  const [first = '', second = '', third = first] = listed;
  const unlisted = (cities: string[]): string => oneOf(cities.filter((city) => !listed.includes(city)));
  const unlistedCity = unlisted(UNLISTED_CITIES);
  const inFahrenheit: WeatherArgs = { city: second, unit: 'fahrenheit' };
  const withoutUnit: WeatherArgs = { city: third };
  // These arguments put `unit` before `city`, and say more after the city's name, as a real model may.
  const awkward: WeatherArgs = {
    unit: 'fahrenheit',
    city: unlisted(AWKWARD_CITIES.map((city) => `${city}, Old Town`)),
  };

  const weatherCalls: CallCase = {
    call: 'weather',
    args: { city: first, unit: 'celsius' },
    laterArgs: [
      ...[...listed.slice(1), unlistedCity, `${first}ville`].map((city) => ({ city, unit: 'celsius' })),
      withoutUnit,
      { city: unlisted(AWKWARD_CITIES) },
      inFahrenheit,
    ],
    expected: { ...climate },
  };
  const otherCities = [...listed.filter((city) => city !== second), unlistedCity];
  const registryCalls: CallCase = {
    call: 'registry',
    key: 'get_weather',
    args: inFahrenheit,
    // The last two calls name a city again, to show whether a call leaves something behind.
    laterArgs: [...otherCities.map((city) => ({ city, unit: 'fahrenheit' })), awkward, inFahrenheit, withoutUnit],
    expected: { ...climate },
  };
  const timeCalls: CallCase = {
    call: 'registry',
    key: 'get_time',
    world: { clockBehindMs: CLOCK_BEHIND_MS },
    earlierArgs: { timezone: QUARTER_HOUR_ZONE },
    args: { timezone: QUARTER_HOUR_ZONE },
    laterArgs: [...OTHER_ZONES, UNKNOWN_ZONE].map((timezone) => ({ timezone })),
  };

  const [firstTurn, secondTurn] = [[[weatherToolCall(inFahrenheit)]], [[weatherToolCall(withoutUnit)]]];
  const question = `What is the weather in ${first}?`;
  const awkwardQuestion = `My friend's map says "${first}", so what should I pack for a weekend in its cafés? I have never been there, my bag is small, and everyone whom I ask says something else about the coats, hats and shoes that I will need. I can't tell. Before I leave: what is the weather like, in Celsius?`;
  // A function is then asked two questions about one city, to show whether the first leaves something behind.
  const twoQuestions: CallCase = {
    call: 'ollama',
    args: [awkwardQuestion],
    laterArgs: [['And in our unit?']],
    spy: toolSpies(),
    model({ messages, tools }, earlier) {
      const isSecond = messages.some(({ text }) => text.includes('And in our unit?'));
      const call = weatherToolCall(isSecond ? { city: first } : { city: first, unit: 'fahrenheit' });
      return tools.length > 0 && earlier.length === 0 ? [call] : { text: isSecond ? ANSWER : LONG_ANSWER };
    },
  };
  const anthropic = { converse: 'anthropic', provider: 'anthropic' } as const;
  // A Python script may have several conversations. As many as possible then get the case's replies in a single run.
  const together = { inEachConversation: 'together' } as const;
  const liveWeather = conversationCase(firstTurn, {
    question: `What is the weather in ${second}, in fahrenheit?`,
    live: {},
  });
  // The chatty case is the same conversation with filler in the result, sized from the run that has none.
  const fittedTo = { case: liveWeather, fit: (lean: Seen) => ({ spy: toolSpies(noiseLengthForModelSpeed(lean)) }) };
  return {
    climate,
    inFahrenheit,
    withoutUnit,
    weatherCalls,
    registryCalls,
    timeCalls,
    ordinary: {
      firstTrip: conversationCase(firstTurn, { question }),
      // The question names a city and a unit that the call does not.
      secondTrip: conversationCase(secondTurn, { ...together, question: `Is ${second} above 50 Fahrenheit today?` }),
      probes: [registryCalls, weatherCalls, timeCalls],
    },
    variedTrip: conversationCase(
      [[weatherToolCall(awkward)]],
      { question: awkwardQuestion, followUp: (seen) => (seen.question === null ? undefined : twoQuestions) },
      { remarks: [REMARK], answer: LONG_ANSWER },
    ),
    chattyTrip: conversationCase(firstTurn, { question, spy: toolSpies(NOISE_LENGTH) }),
    // A script's other conversations keep their own calls here, so that a result left over from one of them is noticed.
    timeTrip: conversationCase(
      [[timeToolCall(THREE_PART_ZONE)]],
      { question: 'Should I ring my friend in London?', inEachConversation: true },
      { tools: BOTH_TOOLS },
    ),
    // The first reply is the call alone. In the second conversation, text stands on both sides of it.
    anthropicTrips: [
      conversationCase(secondTurn, { ...anthropic, question }, { remarks: [''] }),
      conversationCase(
        [[weatherToolCall(awkward)]],
        { ...anthropic, question: awkwardQuestion },
        { remarks: [REMARK], answer: LONG_ANSWER, splitsText: true },
      ),
    ],
    directAnswer: conversationCase([], { ...together, question: 'Say hello.' }),
    unknownTool: conversationCase([[{ name: `get_${planted('tool')}`, args: { city: second } }]], together),
    liveWeather,
    liveChatty: { ...liveWeather, live: { fittedTo, laterMaxTokens: 8 } },
  };
}
