// Chooses the mock model's tool calls when the question is the learner's own, as with `toolgrade ask`. It goes by
// keywords in the conversation's first request (`opening`), and says when it guessed.
import type { AskOptions, ChatRequest, PlannedCall } from 'toolgrade/authoring';
import { advertisesTool, lastUserText } from 'toolgrade/diagnoses';
import { timeToolCall, weatherToolCall } from './cases.ts';

const WEATHER_WORDS =
  /weather|temperature|forecast|degrees|celsius|fahrenheit|warm|\bhot\b|cold|chilly|freezing|coat|jacket|umbrella|\brain|snow|sunny|sunscreen|cloud|wind|humid|picnic|\bwear\b/i;
const TIME_WORDS = /\btime\b|clock|\bhour\b|how late|\bawake\b/i;
const NO_TOOL_WORDS =
  /\d\s*([-+*/x×]|times|plus|minus|divided)|^\W*(say )?(hi|hello|hey|thanks?)\b|\b(joke|poem|haiku|capital of)\b/i;
const CAPITALISED_PLACE = /\b(?:in|for|at|and) (?!Fahrenheit|Celsius|I\b)(\p{Lu}[\p{L}-]*(?: \p{Lu}[\p{L}-]+)*)/gu;

const cityOfZone = (zone: string): string => zone.replace(/.*\//, '').replaceAll('_', ' ');
/** Some versions of Node list the handout's zone only under its old name. */
const knownZones = (): string[] => ['Asia/Kolkata', ...Intl.supportedValuesOf('timeZone')];

/** The capitalised names after "in", "for", "at" or "and", or else the cities that give their name to a zone. */
function placesIn(question: string): string[] {
  const named = [...question.matchAll(CAPITALISED_PLACE)].map(([, place = '']) => place);
  const words = ` ${question.toLowerCase().replace(/\W+/g, ' ')} `;
  const known = knownZones().map(cityOfZone);
  return [...new Set(named.length > 0 ? named : known.filter((city) => words.includes(` ${city.toLowerCase()} `)))];
}

const userQuestion = (opening: ChatRequest): string => lastUserText(opening)?.slice(0, 500) ?? '';

/** If the question is about both the weather and the time, its last place is the one for the time. */
export const improviseToolUseScript: AskOptions['improvise'] = (opening) => {
  const question = userQuestion(opening);
  const places = placesIn(question);
  const asksTime = TIME_WORDS.test(question) && advertisesTool(opening, 'get_time');
  const calls: PlannedCall[] = [];
  const guesses: string[] = [];
  if (WEATHER_WORDS.test(question) && advertisesTool(opening, 'get_weather')) {
    const [first = 'Paris', ...others] = asksTime && places.length > 1 ? places.slice(0, -1) : places;
    const unit = /fahrenheit|°\s?F\b/i.test(question) ? { unit: 'fahrenheit' } : {};
    calls.push(...[first, ...others].map((city) => weatherToolCall({ city, ...unit })));
    if (places.length === 0) guesses.push('it found no city in the question, so it asked for Paris');
  }
  if (asksTime) {
    const place = places.at(-1);
    const zone =
      /\b[A-Z][a-z]+(\/[\w-]+)+/.exec(question)?.[0] ?? knownZones().find((each) => cityOfZone(each) === place);
    calls.push(timeToolCall(zone ?? 'UTC'));
    const why = place ? `it does not know the zone of ${place}` : 'it found no place in the question';
    if (!zone) guesses.push(`${why}, so it asked for UTC`);
  }
  if (calls.length === 0)
    guesses.push('it saw no word that fits one of the tools that you advertise, so it asked for none');
  return { calls, guess: guesses.join('; ') || undefined };
};

/** What the model asks for in a learner's conversations that are not under test. In doubt, it asks for a tool. */
export function defaultCalls(opening: ChatRequest): PlannedCall[] {
  const question = userQuestion(opening);
  const [canWeather, canTime] = [advertisesTool(opening, 'get_weather'), advertisesTool(opening, 'get_time')];
  if (canTime && TIME_WORDS.test(question) && !WEATHER_WORDS.test(question)) return [timeToolCall('America/New_York')];
  if (NO_TOOL_WORDS.test(question) && !WEATHER_WORDS.test(question)) return [];
  return canWeather ? [weatherToolCall({ city: 'Paris' })] : canTime ? [timeToolCall('America/New_York')] : [];
}
