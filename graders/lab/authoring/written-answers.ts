// Gives a check the learner's written answers, from a run that read their Markdown file. Each is under a `##` heading.
import { asText } from '../../base/json.ts';
import { returnedValue } from '../../run/outcome.ts';
import type { Seen } from '../case.ts';
import { isAnswer, splitAtHeadings, type WrittenAnswer, withoutPrompts } from '../written-answers.ts';

/** The file's text without its HTML comments, which hold the starter's instructions. */
export const writtenTextOf = ({ outcome }: Seen): string => withoutPrompts(asText(returnedValue(outcome)));

/** Each heading with the text beneath it, even if that is empty. What comes before the first heading is left out. */
export const headingsIn = (run: Seen): WrittenAnswer[] => splitAtHeadings(writtenTextOf(run)).slice(1);

export const answersIn = (run: Seen): WrittenAnswer[] => headingsIn(run).filter(({ answer }) => isAnswer(answer));
