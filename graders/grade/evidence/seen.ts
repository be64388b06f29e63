// Turns the stored runs of a test case into a `Seen`, which is what a check judges: a run together with its case, and
// with the names that the lab's parts (the files and exports that it asks for) have in the learner's language.
import type { Case, Run, Seen } from '../../lab/case.ts';
import { withDrawsMade } from '../../lab/draws.ts';
import { type Binding, extraPackagesOf, partNameOfCase } from '../../lab/lab.ts';
import { LANGUAGES } from '../../run/languages.ts';
import type { Evidence } from './evidence.ts';

/**
 * Returns the first run, whose `everyRun` lists them all, or undefined if there are none. `binding` maps each part to
 * its file and export in this language, and `places` says where the learner declares each.
 */
export function toSeen<TestCase extends Case>(
  declared: TestCase,
  runs: Run[] | undefined,
  { language, places, seed }: Pick<Evidence, 'language' | 'places' | 'seed'>,
  binding: Binding,
): Seen<TestCase> | undefined {
  // A case may leave values to chance with `oneOf`. The same seed picks the same values as when the case was run.
  const testCase = withDrawsMade(declared, seed);
  const words = LANGUAGES[language].words(extraPackagesOf(binding, language));
  const lookUpPart: Seen['part'] = (name) => {
    const { file = '', line: declarationLine } = places[name] ?? {};
    const { symbol, mayHaveAnyName } = binding.parts[name] ?? {};
    // The place names the export only if its declaration was found. It omits the line, which may not be at fault.
    return { symbol: symbol ?? file, place: { file, name: declarationLine ? symbol : undefined }, mayHaveAnyName };
  };
  const testedPart = lookUpPart(partNameOfCase(testCase));
  const everyRun: Seen<TestCase>[] = [];
  for (const [index, run] of (runs ?? []).entries()) {
    // A `call` case has one run for each call: the first with `args`, and then one for each item of `laterArgs`.
    const laterArgs = 'call' in testCase && testCase.laterArgs?.[index - 1];
    // The grader may have run another of the learner's scripts than the one that the lab names.
    const whatRan = run.file === testedPart.place.file ? testedPart : { symbol: run.file, place: { file: run.file } };
    everyRun.push({
      ...run,
      ...whatRan,
      case: laterArgs ? { ...testCase, args: laterArgs, earlierArgs: undefined } : testCase,
      planted: withKnownPlaceholders(run.planted, declared),
      words,
      everyRun,
      part: lookUpPart,
    });
  }
  return everyRun[0];
}

/**
 * `planted` maps each placeholder in a case, such as `⟦secret⟧`, to the random word that replaced it in the run. This
 * makes it throw if a check looks up one that the case does not have, since a misspelt one would decide a verdict.
 */
const withKnownPlaceholders = (planted: Run['planted'], testCase: Case): Run['planted'] =>
  new Proxy(planted, {
    get(target, key) {
      if (typeof key === 'symbol' || key in target || !key.startsWith('⟦')) return Reflect.get(target, key);
      // A function in the case might return any placeholder, so each function is written out as the one being sought.
      const caseText = JSON.stringify(testCase, (_field, value) => (typeof value === 'function' ? key : value));
      if (!caseText.includes(key)) throw new Error(`planted('${key.slice(1, -1)}') is not in this case`);
      // The case may have this placeholder, but the run never got as far as using it.
      return undefined;
    },
  });
