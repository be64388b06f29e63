import { advertises, type ChatRequest, type Model } from '../endpoint/conversation.ts';
import { type PlannedCall, scriptedReply } from '../endpoint/script.ts';

/** The scripted model for a question of the learner's own. It goes by keywords, and then quotes the results. */
export const improvisingModel: Model = ({ request, earlier }) => {
  const { messages } = request;
  const question = messages.findLast(({ role }) => role === 'user')?.text ?? '';
  const results = messages.filter(({ role }) => role === 'tool').map(({ text }) => text.slice(0, 200));
  const hasAsked = earlier.some(({ answer }) => answer.kind === 'reply');
  const withoutResults = hasAsked ? 'No tool message reached me.' : 'I see no tool for that question.';
  const answer = results.length > 0 ? `Your tools told me: ${results.join(' and ')}` : withoutResults;
  return scriptedReply(request, question, hasAsked ? [] : callsFor(question, request), answer);
};

function callsFor(question: string, request: ChatRequest): PlannedCall[] {
  const weather = { city: cityIn(question), ...(/fahrenheit|°F/i.test(question) && { unit: 'fahrenheit' }) };
  const calls = [
    /weather|temperature|warm|\bhot\b|cold|coat|rain/i.test(question) && { name: 'get_weather', args: weather },
    /\btime\b|clock/i.test(question) && { name: 'get_time', args: { timezone: zoneIn(question) } },
  ];
  return calls.flatMap((call) => (call && advertises(request, call.name) ? call : []));
}

const cityIn = (question: string): string =>
  /\b(?:in|for|at) (\p{Lu}[\p{L}-]+(?: (?!Fahrenheit|Celsius)\p{Lu}\p{L}+)*)/u.exec(question)?.[1] ??
  /\bin (\p{L})(\p{L}+)/u
    .exec(question)
    ?.slice(1)
    .map((part, index) => (index ? part : part.toUpperCase()))
    .join('') ??
  'Paris';

function zoneIn(question: string): string {
  const city = `/${cityIn(question).replaceAll(' ', '_')}`;
  const named = /\b[A-Z][a-z]+\/\w+/.exec(question)?.[0];
  return named ?? Intl.supportedValuesOf('timeZone').find((zone) => zone.endsWith(city)) ?? 'UTC';
}
