// Applies the overrides that select learners by a mistake, a section or lateness.
import { InputError } from '../../base/errors.ts';
import { closestName, countInWords, listInWords, unknownNameMessage } from '../../base/show.ts';
import type { Override, OverrideRule } from '../sheets/overrides.ts';
import { describeOverride } from './explain.ts';
import { type Learner, type LearnerRow, mistakesOf, type RuleOutcome } from './row.ts';

const normalizeSection = (name = ''): string => name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();

/** Throws if an overrides row selects a section that no learner is in. This is checked before anything is graded. */
export function assertKnownSections(rules: OverrideRule[], learners: Learner[]): void {
  const sections = [...new Set(learners.flatMap(({ section }) => section || []))];
  for (const { section, place } of rules) {
    if (!section || sections.map(normalizeSection).includes(normalizeSection(section))) continue;
    const problem =
      sections.length > 0
        ? unknownNameMessage('section', section, sections)
        : 'nobody has a section. Give a roster with a "section" column.';
    throw new InputError(`${place}: ${problem}`);
  }
}

/**
 * Whether the learner made the mistake `code`. If the override names a check, the mistake must have failed or blocked
 * that check, so that the override never lowers a check that passed.
 */
function hasMistake(row: LearnerRow, code: string, override: Override): boolean {
  const failed = mistakesOf(row).filter(({ mistake }) => mistake === code);
  if (!('check' in override) || !override.check) return failed.length > 0;
  const target = row.result?.checks.find(({ id }) => id === override.check);
  return failed.some(({ id }) => id === target?.id || id === target?.blockedBy);
}

function ruleAppliesTo({ mistake, section, isLate, override }: OverrideRule, row: LearnerRow): boolean {
  // Points are added only to graded work. Otherwise a bonus for a section would lift the zeros of those who sent none.
  const needsResult = override.kind === 'adjustment' || override.kind === 'check';
  return (
    (!needsResult || row.result !== undefined) &&
    (mistake === undefined || hasMistake(row, mistake, override)) &&
    (section === undefined || normalizeSection(row.section) === normalizeSection(section)) &&
    (isLate === undefined || (isLate === Boolean(row.isLate) && row.status !== 'missing'))
  );
}

/**
 * Returns what an override sets: a check's id, or "the score". Adjustments and comments add up, so they give undefined.
 */
function overrideTargetOf(override: Override): string | undefined {
  if (override.kind === 'check') return override.check;
  return override.kind === 'score' ? 'the score' : undefined;
}

const overridePointsOf = (override: Override): number | undefined =>
  'points' in override ? override.points : undefined;

/**
 * Whether one of the learner's `own` overrides wins over an `override` that selects by mistake, section or lateness.
 * Their own score wins over any change of points, and their own points for a check win for that check.
 */
const isOverruledByOwnOverride = (override: Override, own: Override[]): boolean =>
  override.kind !== 'comment' &&
  own.some(
    (each) => each.kind === 'score' || (each.kind === 'check' && overrideTargetOf(each) === overrideTargetOf(override)),
  );

/**
 * Adds the overrides that select this learner by mistake, section or lateness. If two of them set the score or the same
 * check to different points, the learner's score is withheld.
 */
export function withRules(row: LearnerRow, rules: OverrideRule[]): LearnerRow {
  const applied = rules
    .filter((rule) => ruleAppliesTo(rule, row) && !isOverruledByOwnOverride(rule.override, row.overrides))
    .map(({ override }) => override);
  const conflicts = applied.flatMap((override, index) => {
    const target = overrideTargetOf(override);
    const rival = applied
      .slice(index + 1)
      .find(
        (other) =>
          target && overrideTargetOf(other) === target && overridePointsOf(other) !== overridePointsOf(override),
      );
    return rival
      ? `${override.rule} and ${rival.rule} set ${target} differently. Give this learner a row of their own.`
      : [];
  });
  return { ...row, overrides: [...row.overrides, ...applied], ambiguities: [...row.ambiguities, ...conflicts] };
}

export function ruleOutcomes(rules: OverrideRule[], rows: LearnerRow[]): RuleOutcome[] {
  return rules.map((rule) => {
    const { mistake, section, isLate, override, place } = rule;
    const reached = rows.filter(({ overrides }) => overrides.some((each) => each.rule === place)).length;
    const selected = rows.filter((row) => ruleAppliesTo(rule, row)).length;
    const conditions = [
      mistake && `the mistake ${mistake}`,
      section && `the section ${section}`,
      isLate !== undefined && (isLate ? 'late work' : 'work on time'),
    ];
    const sentences = [
      `For ${listInWords(conditions.filter((each) => typeof each === 'string'))}: ${describeOverride(override).replace(/\.$/, '')}.`,
      `It reached ${countInWords(reached, 'learner')}${selected > reached ? `, and not ${selected - reached} whose own row wins` : ''}.`,
      selected === 0 && adviceForUnmatchedRule(rule, rows),
    ];
    return { place, summary: sentences.filter(Boolean).join(' ') };
  });
}

function adviceForUnmatchedRule({ mistake, isLate }: OverrideRule, rows: LearnerRow[]): string | undefined {
  const made = rows.flatMap(mistakesOf).map((check) => check.mistake ?? '');
  const near = mistake && !made.includes(mistake) && closestName(mistake, [...new Set(made)]);
  if (near) return `Did you mean "${near}"?`;
  return isLate && !rows.some((row) => row.isLate)
    ? "No work is marked late: only Canvas's download and Moodle's worksheet say so."
    : undefined;
}
