// Declares checks and labs. An invalid declaration throws from the line that makes it, in words for its author.

import { assertKnownNames, assertThat, validate } from '../base/validate.ts';
import { LANGUAGE_NAMES, type LanguageName } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { isRunnable } from '../submission/submission.ts';
import { type Cases, type Check, casesOf, type Tier } from './check.ts';
import { hasTestFiles, type Lab, languageBindingsOf, partNameOfCase } from './lab.ts';
import { LAB, LAB_CHANGES, validateCheck } from './schemas.ts';

/** Where each check was first declared, by its cases, so that an error found later names that line. */
const declarationStacks = new WeakMap<Cases, Error>();

export function check<const TestCase extends Cases>(
  declaration: Omit<Check<TestCase>, 'tier' | 'needs'> & { tier?: Tier; needs?: string[] },
): Check {
  const declared = { tier: 'required', needs: [], ...declaration } as unknown as Check;
  const { id, tier, points, cases } = declared;
  const context = `The check "${id}"`;
  validateCheck(declared, context);
  assertThat(
    tier === 'live' ? points === 0 : points > 0,
    `${context} needs whole points: none if it is live, and otherwise 1 or more`,
  );
  assertThat(casesOf(declared).length > 0, `${context} needs at least one case`);
  assertThat(
    tier === 'live' || !casesOf(declared).some((testCase) => 'live' in testCase && testCase.live),
    `${context} has a live case, so its tier must be "live": points come from scripted runs only`,
  );
  assertThat(
    declared.writtenAnswers === undefined || casesOf(declared).some((testCase) => 'read' in testCase),
    `${context} has writtenAnswers, so it needs a case that reads their file`,
  );
  if (!declarationStacks.has(cases)) declarationStacks.set(cases, new Error());
  return declared;
}

export function defineLab(lab: Lab): Lab {
  const context = lab?.id ? `The lab "${lab.id}"` : 'The lab';
  validate(LAB, lab, context);
  assertKnownNames('language', Object.keys(lab.languages), LANGUAGE_NAMES, context);
  assertThat(languageBindingsOf(lab).length > 0, `${context} needs at least one language`);
  const checks = lab.checks.map(check);
  for (const [index, declared] of checks.entries()) {
    try {
      validateCheckInLab(
        declared,
        checks.slice(0, index).map(({ id }) => id),
        lab,
      );
    } catch (error) {
      throw Object.assign(error as Error, { stack: declarationStacks.get(declared.cases)?.stack });
    }
  }
  assertThat(
    checks.some(({ tier }) => tier === 'required'),
    `${context} has no required check, so there is nothing to grade`,
  );
  const languages = languageBindingsOf(lab).map(([name, binding]) => {
    // A lab that has test files needs pytest wherever it is graded, so that counts as one of its packages.
    const listed = [...(binding.packages ?? []), ...(hasTestFiles(lab) && name === 'python' ? ['pytest'] : [])];
    return [name, { ...binding, packages: [...new Set(listed)] }];
  });
  return { ...lab, checks, languages: Object.fromEntries(languages) };
}

/** Validates what a check refers to in its lab: other checks' ids, names in each language's `parts`, and test files. */
function validateCheckInLab(declared: Check, earlier: string[], lab: Lab): void {
  const { id, needs, waitsFor = [] } = declared;
  assertThat(!earlier.includes(id), `The lab "${lab.id}" has two checks called "${id}"`);
  assertKnownNames('earlier check', [...needs, ...waitsFor], earlier, `The check "${id}"`);
  const cases = casesOf(declared);
  const parts = cases.flatMap((testCase) => [
    partNameOfCase(testCase),
    ...(('spy' in testCase && testCase.spy) || []).map(({ part }) => part),
  ]);
  for (const [name, binding] of languageBindingsOf(lab)) {
    assertKnownNames('part', parts, Object.keys(binding.parts), `The check "${id}", in ${name}`);
    const { tests } = LANGUAGES[name];
    for (const each of cases) {
      assertThat(
        tests || 'run' in each || 'read' in each,
        `The check "${id}" can have only run and read cases in ${name}`,
      );
      if ('run' in each)
        assertThat(
          isRunnable(binding.parts[each.run]?.file ?? ''),
          `The check "${id}" runs the part "${each.run}", so in ${name} its file must end in .py, .ts, .js or .sh`,
        );
      if (!('test' in each)) continue;
      const files = [...Object.keys(each.files ?? {}), binding.parts[each.test]?.file ?? ''];
      assertThat(
        files.some((file) => tests?.pattern.test(file)),
        `The check "${id}" has no test file for ${name}. Name one like ${tests?.example}`,
      );
    }
  }
}

/** What a course changes in a lab. */
export interface LabChanges {
  id?: string;
  title?: string;
  /** Checks to add. Each goes after the others of its handout step and those that it needs, or else at the end. */
  add?: Check[];
  drop?: string[];
  /** Moves checks between the required and the bonus tier, with their points. */
  tiers?: Record<string, Tier>;
  /** More packages that a submission may import. */
  packages?: Partial<Record<LanguageName, string[]>>;
}

export function extend(lab: Lab, changes: LabChanges): Lab {
  assertThat(Array.isArray(lab?.checks), 'extend takes a lab first. A built-in lab is a function: call it');
  validate(LAB_CHANGES, changes, 'extend');
  const { id = lab.id, title = lab.title, add = [], drop = [], tiers = {}, packages = {} } = changes;
  assertKnownNames(
    'check id',
    [...drop, ...Object.keys(tiers)],
    [...lab.checks, ...add].map((each) => each.id),
    'extend',
  );
  assertKnownNames('language', Object.keys(packages), Object.keys(lab.languages), 'extend');

  const checks = lab.checks.filter((each) => !drop.includes(each.id));
  for (const added of add.map(check)) {
    const lastOfStep = checks.findLastIndex(({ step, tier }) => step === added.step && tier !== 'live');
    const lastNeeded = checks.findLastIndex((each) => [...added.needs, ...(added.waitsFor ?? [])].includes(each.id));
    checks.splice(lastOfStep < 0 ? checks.length : Math.max(lastOfStep, lastNeeded) + 1, 0, added);
  }
  // A check that depended on a dropped check inherits the dropped check's own dependencies.
  const inherited = (need: string): string[] =>
    drop.includes(need) && !add.some((added) => added.id === need)
      ? (lab.checks.find((each) => each.id === need)?.needs.flatMap(inherited) ?? [])
      : [need];
  const languages = languageBindingsOf(lab).map(([name, binding]) => [
    name,
    { ...binding, packages: [...(binding.packages ?? []), ...(packages[name] ?? [])] },
  ]);
  return defineLab({
    ...lab,
    id,
    title,
    languages: Object.fromEntries(languages),
    checks: checks.map((each) => ({
      ...each,
      tier: tiers[each.id] ?? each.tier,
      needs: each.needs.flatMap(inherited),
      waitsFor: each.waitsFor?.flatMap(inherited),
    })),
  });
}
