// Decides whom an override's conditions select: a mistake, a section and lateness. An override is a row of the
// instructor's marks, and a rule is one that has only conditions and no learner's id.
import { InputError } from '../../base/errors.ts';
import { closestName, countInWords, listInWords, unknownNameMessage } from '../../base/show.ts';
import { type Learner, type LearnerRow, mistakesOf, type ResultSummary, type RuleOutcome } from '../learners/row.ts';
import { describeOverride, type Override, placeOf } from './override.ts';

/** Canvas lists a learner's sections in one cell, as "Lab A, Lab B, and Lecture". */
const splitSections = (cell = ''): string[] => cell.split(/\s*(?:[,;]\s*(?:and\s)?|\sand\s)\s*/i).filter(Boolean);

/** A section's own name may have a comma or an "and", so it is looked for as consecutive parts of the cell. */
function isInSection({ section: cell }: Pick<Learner, 'section'>, section: string): boolean {
  const delimited = (text = ''): string =>
    `|${splitSections(text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim()).join('|')}|`;
  return delimited(cell).includes(delimited(section));
}

/** Throws, before anything is graded, for a condition that these inputs cannot decide. */
export function assertDecidable(overrides: Override[], learners: Learner[], isLatenessKnown: boolean): void {
  const sections = [...new Set(learners.flatMap(({ section }) => splitSections(section)))];
  for (const override of overrides) {
    const { section, isLate } = override.conditions;
    if (isLate !== undefined && !isLatenessKnown)
      throw new InputError(
        `${placeOf(override)}: it is not known whose work is late. Only Canvas's download and a Moodle worksheet in English say so. Pass one of those, or list the late learners by id and leave "late" empty.`,
      );
    if (!section || learners.some((learner) => isInSection(learner, section))) continue;
    const problem =
      sections.length > 0
        ? unknownNameMessage('section', section, sections)
        : 'nobody has a section. Give a roster with a "section" column, or leave "section" empty.';
    throw new InputError(`${placeOf(override)}: ${problem}`);
  }
}

/** The checks that a mistake failed, and those that it blocked. */
export function checksLostTo(code: string | undefined, row: LearnerRow): ResultSummary['checks'] {
  const failed = mistakesOf(row).filter(({ mistake }) => mistake === code);
  return (row.result?.checks ?? []).filter((check) =>
    failed.some(({ id }) => [check.id, check.blockedBy].includes(id)),
  );
}

/** Says which of an override's conditions the learner does not meet. Returns undefined if they meet all. */
export function unmetCondition(override: Override, row: LearnerRow): string | undefined {
  const { mistake, section, isLate } = override.conditions;
  // With a check, a mistake selects only those whom it cost that check, so that a check which passed is never lowered.
  const check = 'check' in override ? override.check : undefined;
  if (mistake && !checksLostTo(mistake, row).some(({ id }) => !check || id === check))
    return check ? `the mistake ${mistake} did not cost them ${check}` : `they did not make the mistake ${mistake}`;
  if (section && !isInSection(row, section)) return `they are not in the section ${section}`;
  if (isLate === undefined) return undefined;
  if (row.status === 'missing') return 'they handed in nothing';
  return isLate === Boolean(row.isLate) ? undefined : `their work is ${isLate ? 'not ' : ''}late`;
}

/** Tells the instructor what each rule did. */
export function ruleOutcomes(rules: Override[], rows: LearnerRow[]): RuleOutcome[] {
  return rules.map((rule) => {
    const { mistake, section, isLate } = rule.conditions;
    const isFromRule = (each: Override): boolean => each.key === rule.key && placeOf(each) === placeOf(rule);
    const reached = rows.filter(({ overrides }) => overrides.some(isFromRule));
    const outranked = rows.filter((row) => !reached.includes(row) && row.outranked?.some(isFromRule)).length;
    const conditions = [
      mistake && `the mistake ${mistake}`,
      section && `the section ${section}`,
      isLate !== undefined && (isLate ? 'late work' : 'work on time'),
    ];
    const made = [...new Set(rows.flatMap(mistakesOf).map((check) => check.mistake ?? ''))];
    const meant = mistake && !made.includes(mistake) && closestName(mistake, made);
    const sentences = [
      `For ${listInWords(conditions.filter((each) => typeof each === 'string'))}: ${describeOverride(rule).replace(/\.$/, '')}.`,
      `It reached ${countInWords(reached.length, 'learner')}${outranked > 0 ? `, and not ${outranked} whose own row wins` : ''}.`,
      meant && `Did you mean "${meant}"?`,
    ];
    return { place: placeOf(rule), summary: sentences.filter(Boolean).join(' ') };
  });
}
