// An override is what a row of the instructor's sheets, such as marks.csv, does to a grade, and to whom.

export type Effect =
  | { kind: 'comment'; check?: string }
  | { kind: 'check'; check: string; points: number; maxPoints: number }
  /** Gives back a share of all that the row's mistake cost. */
  | { kind: 'refund' }
  | { kind: 'score'; points: number }
  | { kind: 'scale' }
  | { kind: 'adjustment'; points: number }
  | { kind: 'excusal' }
  | { kind: 'extension' };

/** A row applies to a learner who meets all the conditions that it has. */
export interface Conditions {
  mistake?: string;
  section?: string;
  isLate?: boolean;
}

export type Override = Effect & {
  /** The amount as a fraction, if it was typed as a percentage. It then means the same under any full marks. */
  share?: number;
  reason: string;
  conditions: Conditions;
  /** True if the row has no id, and so is for everyone who meets its conditions. */
  isRule: boolean;
  /** A hash of what was typed. A row that has been edited has a new key, and counts as a new mark. */
  key: string;
  sheet: string;
  line: number;
  /** When its file was last saved, in milliseconds since the epoch. */
  savedAt: number;
  /** The written answers that stand beside it, and the grader's own points for them, in a sheet of written answers. */
  beside?: { automatic: string; answers: string[] };
};

export const placeOf = ({ sheet, line }: Pick<Override, 'sheet' | 'line'>): string => `${sheet}, line ${line}`;

/** Whether an override settles the whole grade, so that it does not depend on what the grader found. */
export const setsGrade = ({ kind }: Override): boolean => kind === 'score' || kind === 'excusal';

/** What an override sets: a check's id, or "the score". The other kinds add up, so they give undefined. */
export function targetOf(override: Override): string | undefined {
  if (override.kind === 'check') return override.check;
  return setsGrade(override) ? 'the score' : undefined;
}

export const valueSetBy = (override: Override): number | 'EX' => ('points' in override ? override.points : 'EX');

/** Returns two of the overrides that set one thing to different values, if there are any. */
export function findConflict(overrides: Override[]): [Override, Override] | undefined {
  for (const first of overrides.filter(targetOf)) {
    const second = overrides.find(
      (each) => targetOf(each) === targetOf(first) && valueSetBy(each) !== valueSetBy(first),
    );
    if (second) return [first, second];
  }
  return undefined;
}

export const appendReason = (what: string, reason: string): string =>
  what && reason ? `${what}: ${reason}` : what || reason;

export const signedPoints = (points: number): string => `${points > 0 ? '+' : ''}${points} points`;

function describeEffect(override: Override): string {
  const percentage = `${Number((100 * (override.share ?? 0)).toFixed(2))}%`;
  switch (override.kind) {
    case 'comment':
      return override.check ?? '';
    case 'check':
      return `${override.check} set to ${override.points} of ${override.maxPoints}`;
    case 'refund':
      return `${percentage} of its cost given back`;
    case 'score':
      return `Score set to ${override.points}`;
    case 'scale':
      return `Scaled to ${percentage}`;
    case 'adjustment':
      return signedPoints(override.points);
    case 'excusal':
      return 'Excused';
    case 'extension':
      return 'Extension granted';
  }
}

export const describeOverride = (override: Override): string => appendReason(describeEffect(override), override.reason);
