import { expect, test } from 'vitest';
import { noiseLengthForModelSpeed } from '../../../checks/tool-use/cases.ts';
import { improviseToolUseScript } from '../../../checks/tool-use/improvise.ts';

const tools = [{ name: 'get_weather' }, { name: 'get_time' }];
const improvised = (text) => improviseToolUseScript({ messages: [{ role: 'user', text }], tools });

test.for([
  ['What time is it in Kolkata?', ['Asia/Kolkata']],
  ['what time is it in new york', ['America/New_York']],
  ['whats the weather in new york right now', ['New York']],
  ['Do I need an umbrella in Oslo?', ['Oslo']],
  ["What's the weather like in São Paulo today, in Fahrenheit?", ['São Paulo', 'fahrenheit']],
  ['Is Reykjavik cold?', ['Reykjavik']],
  ['tokyo weather', ['Tokyo']],
  ['How warm is it in Paris and Tokyo?', ['Paris', 'Tokyo']],
  ['What are the weather and the time in Paris?', ['Paris', 'Europe/Paris']],
  ['Is it raining in Lima, and what time is it in Oslo?', ['Lima', 'Europe/Oslo']],
  ['What time is it in America/Argentina/Salta?', ['America/Argentina/Salta']],
  ['Should I wear a coat in San Francisco tomorrow?', ['San Francisco']],
])('%s', ([question, args]) => {
  const { calls, guess } = improvised(question);
  expect([calls.flatMap((call) => Object.values(call.args)), guess]).toEqual([args, undefined]);
});

test.for([
  ['What time is it?', 'no place'],
  ['How is the weather?', 'no city'],
  ['Who wrote Emma?', 'asked for none'],
])('%s is a guess', ([question, guess]) => expect(improvised(question).guess).toContain(guess));

test.for([
  [0.2, 10_000],
  [40, 2700],
  [600, 800],
])('a lean prompt that took %d s gets %d characters of live noise', ([seconds, noise]) =>
  expect(noiseLengthForModelSpeed({ exchanges: [{ seconds, answer: { kind: 'reply', inputTokens: 300 } }] })).toBe(
    noise,
  ),
);
