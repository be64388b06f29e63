import type { Case, Run, Seen } from '../lab/case.ts';
import { type Binding, partOf } from '../lab/lab.ts';
import { LANGUAGES } from '../run/languages.ts';
import { type Submission, textOf } from '../submission/submission.ts';
import type { Evidence } from './evidence.ts';

/**
 * Adds to a stored run what a check needs to describe it: its case, the learner's names and their source. Returns
 * undefined if there are no runs.
 */
export function seenOf<TestCase extends Case>(
  testCase: TestCase,
  runs: Run[] | undefined,
  { language, places }: Pick<Evidence, 'language' | 'places'>,
  binding: Binding,
  { files }: Submission,
): Seen<TestCase> | undefined {
  const words = LANGUAGES[language].words(binding.packages ?? []);
  const part: Seen['part'] = (name) => {
    const place = places[name] ?? { file: '' };
    return { symbol: binding.parts[name]?.symbol ?? place.file, place };
  };
  const testedPart = part(partOf(testCase));
  const everyRun: Seen<TestCase>[] = [];
  for (const run of runs ?? []) {
    const named = run.file === testedPart.place.file ? testedPart : { symbol: run.file, place: { file: run.file } };
    everyRun.push({
      ...run,
      ...named,
      case: testCase,
      words,
      everyRun,
      part,
      files: [...files.keys()],
      source: (file = run.file) => textOf(files.get(file)),
    });
  }
  return everyRun[0];
}
