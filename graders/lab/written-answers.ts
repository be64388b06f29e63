// Reads a Markdown file of written answers.

export interface WrittenAnswer {
  question: string;
  answer: string;
}

const COMMENT = /<!--.*?(-->|$)/gs;
const PLACEHOLDER_ANSWER = /^\W*(todo|tbd|n\/a|your answer( here)?)\W*$/i;

/**
 * Removes the HTML comments that `isPrompt` accepts, by default all of them. A starter file gives its instructions to
 * the learner in such comments.
 */
export const withoutPrompts = (text: string, isPrompt = (_comment: string): boolean => true): string =>
  text.replace(/\r\n?/g, '\n').replace(COMMENT, (comment) => (isPrompt(comment) ? '' : comment));

/** Splits text at its `##` headings, other than those in a code fence. The first item is what comes before any. */
export function splitAtHeadings(text: string): WrittenAnswer[] {
  const sections = [{ question: '', lines: [] as string[] }];
  let openFence = '';
  for (const line of text.split('\n')) {
    const [, fenceMarker = '', rest = ''] = /^ {0,3}(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    if (!openFence) openFence = fenceMarker;
    else if (fenceMarker.startsWith(openFence) && !rest.trim()) openFence = '';
    const [, question] = (!openFence && /^ {0,3}##(?!#)(.*)/.exec(line)) || [];
    if (question === undefined) sections.at(-1)?.lines.push(line);
    else sections.push({ question: question.trim(), lines: [] });
  }
  return sections.map(({ question, lines }) => ({ question, answer: lines.join('\n').trim() }));
}

export const isAnswer = (text: string): boolean => /\p{L}/u.test(text) && !PLACEHOLDER_ANSWER.test(text.slice(0, 100));
