// Makes the report's section for a check with written answers. A person marks these, so everything that the learner
// wrote is kept, however it is laid out.
import { asText } from '../../base/json.ts';
import { KB, LIMITS } from '../../base/limits.ts';
import { type Check, casesOf } from '../../lab/check.ts';
import type { SectionInput } from '../../lab/lab.ts';
import type { Section } from '../../lab/section.ts';
import { splitAtHeadings, type WrittenAnswer, withoutPrompts } from '../../lab/written-answers.ts';
import { returnedValue } from '../../run/outcome.ts';
import type { LabFiles } from '../../submission/lab-files.ts';

/** Further headings stay inside the last answer, so that the marking sheet does not grow without limit. */
const MAX_ANSWERS = 20;
/** A cell in Excel holds 32,767 characters, so a longer answer is continued in the next. */
const SPREADSHEET_CELL_CHUNK_PATTERN = /[\s\S]{1,16000}/gu;
const TRUNCATION_NOTICE = `\n[The file is over ${LIMITS.shownSourceBytes / KB} KB, and the rest is not shown here.]`;

function learnerWrittenAnswers(text: string, starter: string): WrittenAnswer[] {
  const shown =
    text.length > LIMITS.shownSourceBytes ? text.slice(0, LIMITS.shownSourceBytes) + TRUNCATION_NOTICE : text;
  const starterSections = splitAtHeadings(withoutPrompts(starter));
  const starterText = starter.replace(/\s+/g, ' ');
  const isTitle = ({ question, answer }: WrittenAnswer): boolean => !question && /^(# [^\n]{0,40})?$/.test(answer);
  const isFromStarter = ({ question, answer }: WrittenAnswer): boolean =>
    starterSections.some((each) => each.question === question && (answer === each.answer || answer === ''));
  // The starter's instructions are HTML comments. Only those are removed, since a learner may answer inside a comment.
  const own = splitAtHeadings(withoutPrompts(shown, (comment) => starterText.includes(comment.replace(/\s+/g, ' '))))
    .filter((each) => !isFromStarter(each) && !isTitle(each))
    // A heading of the learner's own with nothing beneath it may itself be the answer.
    .map(({ question, answer }) => (answer ? { question, answer } : { question: '', answer: question }));
  const rest = own.slice(MAX_ANSWERS).map(({ question, answer }) => `## ${question}\n${answer}`);
  return [...own.slice(0, MAX_ANSWERS), ...(rest.length > 0 ? [{ question: '', answer: rest.join('\n\n') }] : [])];
}

export function answersSection(check: Check, seenIn: SectionInput['seenIn'], files: LabFiles): Section | undefined {
  if (!check.writtenAnswers) return undefined;
  const runs = casesOf(check).flatMap((testCase) => ('read' in testCase && seenIn(testCase)) || []);
  const blocks = runs
    .flatMap(({ outcome, file }) =>
      learnerWrittenAnswers(asText(returnedValue(outcome)), files.starterOf(file)[0] ?? ''),
    )
    .flatMap(({ question, answer }) =>
      (answer.match(SPREADSHEET_CELL_CHUNK_PATTERN) ?? []).map((text, index) => ({
        kind: 'quote' as const,
        title: index === 0 ? question : '(continued)',
        text,
      })),
    );
  return blocks.length > 0 ? { title: check.writtenAnswers, blocks, answersFor: check.id } : undefined;
}
