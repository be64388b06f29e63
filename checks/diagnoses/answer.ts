// Step 4 of a round-trip: the model answers, and the program hands that answer on.
import { replyOf } from '../../graders/endpoint/conversation.ts';
import { returnedValue } from '../../graders/run/outcome.ts';
import { finding } from '../check.ts';
import { show } from './show.ts';
import { stoppedIn } from './stops.ts';
import { atStep, type Diagnosis, type TripView } from './trip.ts';

/** Wrapping and indenting an answer does not change it. */
const squeeze = (text: string): string => text.replace(/\s+/g, '');

/** The driver keeps only the start of a very long string, so only the start of one is looked for. */
export const holdsFinalText = ({ answer, finalText }: TripView): boolean =>
  typeof answer === 'string' &&
  Boolean(finalText?.trim()) &&
  squeeze(answer).includes(squeeze(finalText ?? '').slice(0, 1000));

const wrongAnswer: Diagnosis = (trip) => {
  const { answer, finalText, outcome, exchanges, evidence } = trip;
  // A script that printed its answer has given it, whatever error its later lines raise.
  if (holdsFinalText(trip) && (outcome.kind === 'returned' || outcome.cause === 'uncaught-error')) return undefined;
  const expected = `an answer that holds ${finalText === undefined ? "the model's last reply" : show(finalText)}`;
  const stop = stoppedIn(outcome, expected);
  if (stop) return stop;
  if (typeof answer !== 'string' && answer !== null) {
    return finding(
      'answer-shape',
      `${evidence.words.roundTrip} gives no string under "answer".`,
      expected,
      show(returnedValue(outcome)),
    );
  }
  const seen = show(answer?.slice(-300) ?? null);
  const isEarlier = !answer?.trim() || exchanges.some((exchange) => replyOf(exchange)?.text === answer);
  return isEarlier
    ? finding('answer-from-first-reply', "The answer is not the text of the model's last reply.", expected, seen)
    : finding('answer-not-from-model', 'The answer is not what the model said.', expected, seen);
};

export const answerWrong = atStep(4, [wrongAnswer]);
