// Reads a time of day that is given in English words, such as "five past two in the afternoon".

const SMALL_NUMBERS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = ['twenty', 'thirty', 'forty', 'fifty'];
const NUMBER_WORD = new RegExp(
  `\\b(?:(${TENS.join('|')})(?:[- ](${SMALL_NUMBERS.slice(1, 10).join('|')}))?|(${SMALL_NUMBERS.join('|')}))\\b`,
  'g',
);

const numberWordsToDigits = (text: string): string =>
  text
    .replace(NUMBER_WORD, (_match, tens?: string, ones = 'zero', small = '') =>
      String(tens ? 20 + 10 * TENS.indexOf(tens) + SMALL_NUMBERS.indexOf(ones) : SMALL_NUMBERS.indexOf(small)),
    )
    .replace(/\b(a )?quarter\b/g, '15')
    .replace(/\bhalf\b/g, '30')
    .replace(/\bmidnight\b/g, '0')
    .replace(/\b(noon|midday)\b/g, '12')
    .replace(/\bin the afternoon\b/g, 'pm');

/** The hour at which each part of the day begins. A time in that part lies within the next twelve hours. */
const START_OF_DAY_PART: Record<string, number> = { 'in the morning': 0, 'in the evening': 13, 'at night': 18 };
const HALF_OF_DAY = `([ap]m|${Object.keys(START_OF_DAY_PART).join('|')})`;

const MINUTES_FROM_HOUR = new RegExp(
  String.raw`\b(\d\d?) (?:minutes? )?(past|after|to|before) (\d\d?)(?: o'clock)?(?: ?${HALF_OF_DAY})?\b`,
  'g',
);
const HOUR_THEN_MINUTES = new RegExp(
  String.raw`\b(\d\d?)(?: ?(?:hours?|o'clock))?(?: ${HALF_OF_DAY})?,? (?:and |oh )?(\d\d?)\b(?: ?minutes?)?(?: ${HALF_OF_DAY})?`,
  'g',
);
const WHOLE_HOUR = new RegExp(String.raw`\b(\d\d?) o'clock(?: ${HALF_OF_DAY})?`, 'g');

function toMinutes(hour: string, minutes: number, half = ''): number {
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  // A day is added so that "ten to midnight" is not negative.
  const time = (hours + 24) * 60 + minutes;
  const start = START_OF_DAY_PART[half];
  return (start === undefined ? time : start * 60 + ((time - start * 60) % (12 * 60))) % (24 * 60);
}

/** Returns each time of day that `text` gives in English words, in minutes since midnight. */
export function findTimesInWords(text: string): number[] {
  const plain = numberWordsToDigits(text.toLowerCase());
  const times = [
    ...[...plain.matchAll(MINUTES_FROM_HOUR)].map(([, minutes, relation, hour = '', half]) =>
      toMinutes(hour, Number(minutes) * (relation === 'to' || relation === 'before' ? -1 : 1), half),
    ),
    ...[...plain.matchAll(HOUR_THEN_MINUTES)]
      .filter(([, hour, , minutes]) => Number(hour) < 24 && Number(minutes) < 60)
      .map(([, hour = '', halfBefore, minutes, half]) => toMinutes(hour, Number(minutes), half ?? halfBefore)),
  ];
  const wholeHours = [...plain.matchAll(WHOLE_HOUR)].map(([, hour = '', half]) => toMinutes(hour, 0, half));
  return times.length > 0 ? times : wholeHours;
}
