// Reads a Markdown file in which each answer is under a `##` heading.
import { asText } from '../base/json.ts';
import { clip } from '../base/show.ts';
import type { Seen } from '../lab/case.ts';
import type { Block } from '../lab/section.ts';
import { returnedValue } from '../run/outcome.ts';

export interface WrittenAnswer {
  question: string;
  answer: string;
}

const PLACEHOLDER_ANSWER = /^\W*(todo|tbd|n\/a|your answer( here)?)\W*$/i;

/** The text of the file that a case read, without its comments, which are where a starter has its prompts. */
export const writtenTextOf = ({ outcome }: Seen): string =>
  asText(returnedValue(outcome))
    .replace(/\r\n?/g, '\n')
    .replace(/<!--.*?(-->|$)/gs, '');

/** Each heading with the text beneath it, even if that is empty. */
export function headingsIn(run: Seen): WrittenAnswer[] {
  const [, ...sections] = writtenTextOf(run).split(/^ {0,3}##(?!#)/m);
  return sections.map((section) => {
    const [question = '', ...lines] = section.split('\n');
    return { question: question.trim(), answer: lines.join('\n').trim() };
  });
}

export const answersIn = (run: Seen): WrittenAnswer[] =>
  headingsIn(run).filter(({ answer }) => /\p{L}/u.test(answer) && !PLACEHOLDER_ANSWER.test(answer.slice(0, 100)));

/** The first `max` answers, for a section of the report. */
export const quotedAnswers = (run: Seen | undefined, max: number): Block[] =>
  (run ? answersIn(run) : [])
    .slice(0, max)
    .map(({ question, answer }) => ({ kind: 'quote', title: clip(question, 200), text: clip(answer, 2000) }));
