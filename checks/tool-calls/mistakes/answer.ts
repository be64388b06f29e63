// Step 4 of a round-trip: the model answers, and the program returns or prints that answer.
// A trip is a recorded round-trip. Its `question` is null for a script, which asks its own and prints the answer.
import { stripVTControlCharacters } from 'node:util';
import { leafValues, parseJson, toText } from '../../../graders/base/json.ts';
import { clip, show } from '../../../graders/base/show.ts';
import { replyFieldLocationHint } from '../../../graders/lab/authoring/explain/reply.ts';
import { mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import { forcedToolHint, stoppedIn } from '../../../graders/lab/authoring/mistakes/stops.ts';
import { replyOf } from '../../../graders/model/conversation.ts';
import { type Trip, usesAnthropicFormat } from '../trip.ts';
import { refusalFinding } from './refusals.ts';

/** The driver truncates very long strings, so only this many characters of a reply are looked for. */
const MAX_COMPARED_LENGTH = 1000;

/** Wrapping an answer, colouring it, capitalising it or drawing a box around it or escaping it does not change it. */
const lettersAndDigitsOnly = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\\u[\da-f]{4}/gi, (escaped) => JSON.parse(`"${escaped.toLowerCase()}"`))
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();

/** Whether `output` has all of the pieces, in order, with anything between them. */
function containsInOrder(output: string, pieces: string[]): boolean {
  const [letters, wanted] = [lettersAndDigitsOnly(output), pieces.map(lettersAndDigitsOnly).filter(Boolean)];
  let position = 0;
  for (const piece of wanted) {
    const start = letters.indexOf(piece, position);
    if (start < 0) return false;
    position = start + piece.length;
  }
  return wanted.length > 0;
}

const linesOf = (text = ''): string[] => text.slice(0, MAX_COMPARED_LENGTH).split('\n');

/**
 * Whether the program's answer contains the model's last reply. A script may put a label before each line that it
 * prints. If the program asked for JSON, the longest string in the reply is enough.
 */
export function holdsFinalText({ answer, finalText = '', exchanges, question }: Trip): boolean {
  const fields = exchanges.at(-1)?.request.answerFormat ? leafValues(parseJson(finalText)).map(toText) : [];
  const [longestField] = fields.sort((a, b) => b.length - a.length);
  return (
    typeof answer === 'string' &&
    [finalText, longestField].some((text) =>
      containsInOrder(answer, question === null ? linesOf(text) : [linesOf(text).join('')]),
    )
  );
}

const expectedAnswerText = ({ finalText }: Trip): string =>
  `an answer that holds ${finalText === undefined ? "the model's last reply" : show(finalText)}`;

/** What a function returned. For a script, the printed line that begins the model's text, or else its last line. */
export function quoteAnswer({ question, answer, finalText }: Trip): string {
  if (question !== null) return show(answer);
  const lines = stripVTControlCharacters(toText(answer)).split('\n').filter(lettersAndDigitsOnly);
  const [opening] = linesOf(finalText);
  const withText = opening && lines.findLast((line) => line.includes(opening));
  if (withText) return `it printed: ${clip(withText.trim())}`;
  return lines.length > 0 ? `its last printed line: ${clip(lines.at(-1)?.trim() ?? '')}` : 'it printed nothing';
}

const printOrReturnWord = ({ question }: Trip): string => (question === null ? 'Print' : 'Return');

const PRINTED_MESSAGE = /role['"]?\s*[:=]\s*['"]assistant|type['"]?\s*[:=]\s*['"]text/;
const PRINTED_TEXT_FIELD = /\b(?:content|text)['"]?\s*[:=]\s*(['"])(?:\\.|(?!\1)[^\\\n]){0,5000}\1/g;

/** Whether the model's text appears whole only as a field of a printed message or reply object. */
function isOnlyInPrintedObject({ answer, finalText }: Trip): boolean {
  const [output, lines] = [toText(answer), linesOf(finalText)];
  return (
    PRINTED_MESSAGE.test(output) &&
    containsInOrder(output, lines) &&
    !containsInOrder(output.replace(PRINTED_TEXT_FIELD, ''), lines)
  );
}

/** This many characters from either end of a scripted answer are in no other reply. */
const UNIQUE_END_LENGTH = 12;

function holdsPartOfFinalText({ answer, finalText = '' }: Trip): boolean {
  const [given, whole] = [lettersAndDigitsOnly(toText(answer)), lettersAndDigitsOnly(finalText)];
  const ends = [whole.slice(0, UNIQUE_END_LENGTH), whole.slice(-UNIQUE_END_LENGTH)];
  return (
    whole !== '' &&
    (ends.some((end) => given.includes(end)) || (given.length >= UNIQUE_END_LENGTH && whole.includes(given)))
  );
}

const ANSWER_COLUMNS = { step: 4, expected: expectedAnswerText, seen: quoteAnswer } as const;

const finalTextMissing = mistakeTable<Trip>({ ...ANSWER_COLUMNS, when: (trip) => !holdsFinalText(trip) }, [
  {
    code: 'answer-from-first-reply',
    when: ({ answer, exchanges }) =>
      !toText(answer ?? '').trim() || exchanges.some((exchange) => replyOf(exchange)?.text === answer),
    message: "The answer is not the text of the model's last reply.",
    hint: (trip) =>
      forcedToolHint(trip) ??
      (trip.exchanges.length === 1
        ? `The model answered at once, with no call. ${printOrReturnWord(trip)} that reply's text.`
        : `The first reply only asks for the tool, and has no answer in it. ${printOrReturnWord(trip)} the text of the reply that follows your result.`),
  },
  {
    code: 'answer-not-from-model',
    when: holdsPartOfFinalText,
    message: "Only a part of the model's last reply is in the answer.",
    seen(trip) {
      const isLost = (line: string): boolean => line !== '' && !containsInOrder(toText(trip.answer), [line]);
      const lost = trip.question === null && linesOf(trip.finalText).find(isLost);
      return lost ? `it never printed ${show(lost)}` : quoteAnswer(trip);
    },
    hint: (trip) =>
      `That is the right reply, with some of it cut off or changed. Pass on all of its text, as it came: it may have several lines${usesAnthropicFormat(trip) ? ', in several blocks' : ''}.`,
  },
  {
    code: 'answer-not-from-model',
    message: "The model's last reply is not in the answer.",
    hint: (trip) =>
      forcedToolHint(trip) ??
      `${printOrReturnWord(trip)} the text of the model's last reply, and check that you take it from that reply: not from an earlier one, from the tool's result, or from text of your own.`,
  },
]);

const WRONG_SHAPE = {
  code: 'answer-shape',
  hint: (trip: Trip) =>
    `${printOrReturnWord(trip)} only the text inside the model's last message. ${replyFieldLocationHint(trip, trip.exchanges[0]?.request.wire.match(/anthropic|responses/) ? 'text' : 'content') ?? ''}`.trim(),
};

export const answerWrong = mistakeTable<Trip>(ANSWER_COLUMNS, [
  // A script may fail after it has printed the answer, so a crash or a refusal counts only if the answer is missing.
  (trip) =>
    holdsFinalText(trip)
      ? undefined
      : (refusalFinding(trip, trip.exchanges.at(-1)) ?? stoppedIn(trip, expectedAnswerText(trip))),
  { ...WRONG_SHAPE, when: ({ answer }) => answer === undefined, message: 'No answer came back.' },
  {
    ...WRONG_SHAPE,
    when: ({ answer }) => answer !== null && typeof answer !== 'string',
    message: 'The answer is not a string.',
  },
  {
    ...WRONG_SHAPE,
    when: isOnlyInPrintedObject,
    message: "The answer is the server's envelope, not the text inside it.",
  },
  finalTextMissing,
  {
    code: 'answer-not-from-model',
    // Only the start of a long answer is recorded, so its size is compared. Tidying may shorten it a little.
    when: ({ outcome, question, finalText = '' }) =>
      question !== null && outcome.kind === 'returned' && outcome.bytes < 0.9 * finalText.length - MAX_COMPARED_LENGTH,
    message: "The model's answer was long, and its end was cut off.",
    hint: 'A limit is for what the model has to read. Its answer is for your caller, so pass all of it on.',
  },
]);
