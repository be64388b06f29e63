// Works out which steps of a handout a course keeps, and which checks and score a learner should have after each.
import { countInWords, listInWords } from '../../base/show.ts';
import { type Check, pointsInTier } from '../check.ts';

export interface StagePlan {
  /** The name that checks and hints give this part of the handout. */
  step: string;
  /**
   * The ids of the checks that pass once this handout step is done. They may include checks of later steps, which the
   * example code in the first steps already passes.
   */
  earns: string[];
  /** The handout keeps this step only if the course grades one of these checks. If unset, the step is always kept. */
  keptFor?: string[];
}

interface HandoutStage {
  isOptional: boolean;
  /** The closing paragraphs, which say what passes by now and for what score. */
  checkpoint: string;
}

export interface HandoutStages {
  /** The handout steps that the course keeps, by name. */
  stage: Record<string, HandoutStage>;
  skipsSteps: boolean;
  /** A paragraph listing the checks that the course added and that belong to none of the handout's steps. */
  otherChecks: string;
}

export function stagesOf(plans: Record<string, StagePlan>, checks: Check[]): HandoutStages {
  const taught = Object.values(plans).flatMap(({ earns }) => earns);
  const checksWithIds = (ids: string[]): Check[] => checks.filter(({ id }) => ids.includes(id));
  // A scored check that no step of the plan earns must have been added by the course.
  const added = checks.filter(({ id, tier }) => tier !== 'live' && !taught.includes(id));
  const kept = Object.entries(plans).filter(([, { keptFor }]) => !keptFor || checksWithIds(keptFor).length > 0);
  const stage: HandoutStages['stage'] = {};
  const earned: Check[] = [];
  for (const [name, { step, earns, keptFor = earns }] of kept) {
    const addedHere = added.filter((check) => check.step === step);
    const passing = [...checksWithIds(earns), ...addedHere];
    earned.push(...passing);
    const score = `Score: ${pointsInTier(earned, 'required')} of ${pointsInTier(checks, 'required')}`;
    stage[name] = {
      isOptional: pointsInTier([...checksWithIds(keptFor), ...addedHere], 'required') === 0,
      checkpoint: [describeAddedChecks(addedHere), describePassingChecks(passing, score)].filter(Boolean).join('\n'),
    };
  }
  return {
    stage,
    skipsSteps: kept.length < Object.keys(plans).length,
    otherChecks: describeAddedChecks(added.filter((check) => !earned.includes(check))),
  };
}

function describeAddedChecks(added: Check[]): string {
  const items = added.map(({ id, title, tier }) => `- \`${id}\`${tier === 'bonus' ? ' (bonus)' : ''}: ${title}.`);
  return items.length > 0 ? `\nThis course asks for more here:\n\n${items.join('\n')}` : '';
}

function describePassingChecks(passing: Check[], score: string): string {
  if (passing.length === 0) return '';
  const names = listInWords(passing.map(({ id }) => `\`${id}\``));
  const bonus = pointsInTier(passing, 'bonus');
  const gains = [
    ...(pointsInTier(passing, 'required') > 0 ? [`\`${score}\``] : []),
    ...(bonus > 0 ? [countInWords(bonus, 'bonus point')] : []),
  ];
  return `\nRun \`npm run grade\`. ${names} ${passing.length === 1 ? 'passes' : 'pass'}: ${gains.join(', and ')}.`;
}
