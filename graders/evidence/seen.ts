// Gives the evidence to a lab, in the form in which its checks read it.
import type { Case, Run, Seen } from '../lab/case.ts';
import { type Binding, partOf } from '../lab/lab.ts';
import { LANGUAGES } from '../run/languages.ts';
import type { Evidence } from './evidence.ts';

/** Undefined if there are no runs. */
export function seenOf<Tried extends Case>(
  testCase: Tried,
  runs: Run[] | undefined,
  { language, places }: Pick<Evidence, 'language' | 'places'>,
  binding: Binding,
): Seen<Tried> | undefined {
  const words = LANGUAGES[language].words(binding.packages ?? []);
  const part: Seen['part'] = (name) => {
    const place = places[name] ?? { file: '' };
    const { symbol = place.file, mayHaveAnyName } = binding.parts[name] ?? {};
    return { symbol, place, mayHaveAnyName };
  };
  const own = part(partOf(testCase));
  const everyRun: Seen<Tried>[] = [];
  for (const run of runs ?? []) {
    const named = run.file === own.place.file ? own : { symbol: run.file, place: { file: run.file } };
    everyRun.push({
      ...run,
      ...named,
      case: testCase,
      words,
      everyRun,
      part,
    });
  }
  return everyRun[0];
}
