// What the scripted model asks for when the question is the learner's own. It goes by keywords, and says when it guessed.
import type { AskOptions, ChatRequest, PlannedCall } from 'toolgrade/authoring';
import { advertisesTool, lastUserText } from 'toolgrade/diagnoses';
import { TIME_TOOL_CALL, weatherToolCall } from './cases.ts';

const WEATHER_WORDS =
  /weather|temperature|forecast|degrees|celsius|fahrenheit|warm|\bhot\b|cold|chilly|freezing|coat|jacket|umbrella|\brain|snow|sunny|sunscreen|cloud|wind|humid|picnic|\bwear\b/i;
const TIME_WORDS = /\btime\b|clock|\bhour\b|how late|\bawake\b/i;
const NO_TOOL_WORDS =
  /\d\s*([-+*/x×]|times|plus|minus|divided)|^\W*(say )?(hi|hello|hey|thanks?)\b|\b(joke|poem|haiku|capital of)\b/i;
/** Words that end a place's name, or that follow "in" and name no place. */
const NON_PLACE_WORD_PATTERN =
  /^(the|a|an|my|and|or|in|at|for|on|to|is|it|be|now|right|today|tonight|tomorrow|this|currently|please|like|time|weather|celsius|fahrenheit|degrees|i|what|what's|how|do|does|should|will|tell|can)$/i;

/** Cities that give their name to no zone, or that a zone's name spells another way in some versions of Node. */
const OTHER_CITIES: Record<string, string> = {
  'Asia/Kolkata': 'Kolkata, Calcutta, Delhi, New Delhi, Mumbai, Bangalore, Bengaluru, Chennai, India',
  'Asia/Shanghai': 'Beijing, Shenzhen, China',
  'Asia/Tokyo': 'Osaka, Kyoto, Japan',
  'Asia/Kathmandu': 'Kathmandu, Nepal',
  'Asia/Ho_Chi_Minh': 'Ho Chi Minh City, Hanoi',
  'Europe/Kyiv': 'Kyiv, Kiev',
  'Europe/Berlin': 'Munich, Hamburg, Frankfurt, Germany',
  'Europe/London': 'Edinburgh, Manchester, England',
  'Europe/Madrid': 'Barcelona',
  'Europe/Paris': 'France',
  'Europe/Rome': 'Milan, Italy',
  'Africa/Johannesburg': 'Cape Town',
  'America/New_York': 'New York City, NYC, Boston, Washington, Miami, Atlanta',
  'America/Chicago': 'Houston, Dallas, Austin',
  'America/Los_Angeles': 'San Francisco, Seattle, LA, California',
  'America/Sao_Paulo': 'Rio, Rio De Janeiro',
  'America/Argentina/Buenos_Aires': 'Buenos Aires',
  UTC: 'UTC, GMT',
};

const normalizePlaceName = (name: string): string =>
  name.normalize('NFD').replace(/\p{M}/gu, '').replaceAll('_', ' ').toLowerCase();

function timeZoneOfPlace(place: string): string | undefined {
  const other = Object.keys(OTHER_CITIES).find((zone) =>
    normalizePlaceName(OTHER_CITIES[zone] ?? '')
      .split(', ')
      .includes(normalizePlaceName(place)),
  );
  return (
    other ??
    Intl.supportedValuesOf('timeZone').find((zone) =>
      normalizePlaceName(zone).endsWith(`/${normalizePlaceName(place)}`),
    )
  );
}

/** The places in a clause: the words after "in", "for" or "at", or else any that are capitalised or name a zone. */
function placeNamesIn(clause: string): string[] {
  const words = clause.replace(/['’]s\b/g, '').match(/[\p{L}\p{M}-]+|[,?.!]/gu) ?? [];
  const isName = (word = ','): boolean =>
    /\p{L}/u.test(word) && !NON_PLACE_WORD_PATTERN.test(word) && !WEATHER_WORDS.test(word);
  const nameFrom = (start: number): string[] =>
    isName(words[start]) ? [words[start] ?? '', ...nameFrom(start + 1)] : [];
  const startsWhere = (isStart: (word: string, index: number) => boolean): string[][] =>
    words.flatMap((word, index) => (isName(word) && isStart(word, index) ? [nameFrom(index)] : []));
  const led = startsWhere((_, index) => /^(in|for|at)$/i.test(words[index - 1] ?? ''));
  const joined =
    led.length > 0
      ? startsWhere(
          (_, index) => words[index - 1] === 'and' && timeZoneOfPlace(nameFrom(index).join(' ')) !== undefined,
        )
      : [];
  const bare = startsWhere(
    (word, index) =>
      !isName(words[index - 1]) && ((index > 0 && /^\p{Lu}/u.test(word)) || timeZoneOfPlace(word) !== undefined),
  );
  return (led.length > 0 ? [...led, ...joined] : bare.slice(0, 1)).map((name) => {
    const known = name
      .map((_, index) => name.slice(0, name.length - index))
      .find((start) => timeZoneOfPlace(start.join(' ')));
    const isCapital = (word: string): boolean => /^\p{Lu}/u.test(word);
    const chosen = known ?? (name.some(isCapital) ? name.filter(isCapital) : name);
    return chosen.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(' ');
  });
}

const userQuestion = (opening: ChatRequest): string => lastUserText(opening)?.slice(0, 500) ?? '';

export const improviseToolUseScript: AskOptions['improvise'] = (opening) => {
  const question = userQuestion(opening);
  const namedZone = /\b[A-Z][a-z]+(\/[\w-]+)+/.exec(question)?.[0];
  const clauses = question.replace(namedZone ?? '\0', '').split(/[?;.]|\band (?=what|how|the (?:time|weather)|is|do)/i);
  const placesFor = (topic: RegExp): string[] => [
    ...new Set(
      [clauses.filter((clause) => topic.test(clause)), clauses]
        .map((some) => some.flatMap(placeNamesIn))
        .find(({ length }) => length > 0),
    ),
  ];
  const guesses: string[] = [];
  const orGuess = (found: string | undefined, fallback: string, why: string): string => {
    if (found === undefined) guesses.push(`${why}, so it asked for ${fallback}`);
    return found ?? fallback;
  };

  const calls: PlannedCall[] = [];
  if (WEATHER_WORDS.test(question) && advertisesTool(opening, 'get_weather')) {
    const [first, ...others] = placesFor(WEATHER_WORDS);
    const unit = /fahrenheit|°\s?F\b/i.test(question) ? { unit: 'fahrenheit' } : {};
    calls.push(
      ...[orGuess(first, 'Paris', 'it found no city in the question'), ...others].map((city) =>
        weatherToolCall({ city, ...unit }),
      ),
    );
  }
  if (TIME_WORDS.test(question) && advertisesTool(opening, 'get_time')) {
    const [place] = placesFor(TIME_WORDS);
    const why = place ? `it does not know the zone of ${place}` : 'it found no place in the question';
    calls.push({
      name: 'get_time',
      args: { timezone: orGuess(namedZone ?? (place && timeZoneOfPlace(place)), 'UTC', why) },
    });
  }
  if (calls.length === 0)
    guesses.push('it saw no word that fits one of the tools that you advertise, so it asked for none');
  return { calls, guess: guesses.join('; ') || undefined };
};

/** What the model asks for in those of a script's conversations that are not under test. In doubt, it asks for a tool. */
export function defaultCalls(opening: ChatRequest): PlannedCall[] {
  const question = userQuestion(opening);
  const [canWeather, canTime] = [advertisesTool(opening, 'get_weather'), advertisesTool(opening, 'get_time')];
  if (canTime && TIME_WORDS.test(question) && !WEATHER_WORDS.test(question)) return [TIME_TOOL_CALL];
  if (NO_TOOL_WORDS.test(question) && !WEATHER_WORDS.test(question)) return [];
  return canWeather ? [weatherToolCall({ city: 'Paris' })] : canTime ? [TIME_TOOL_CALL] : [];
}
