import { isLabCode, type Submission, textOf } from '../submission/submission.ts';
import type { Language } from './language.ts';
import { python } from './python/index.ts';
import { typescript } from './typescript/index.ts';

/** Python, if its files are there and no TypeScript is, or none but the starter's. */
export function languageOf({ files }: Submission): Language {
  const code = [...files].filter(([path]) => isLabCode(path));
  const isPython = ([path]: [string, Buffer]): boolean => path.endsWith('.py');
  const isStarter = ([, bytes]: [string, Buffer]): boolean =>
    /throw new Error\('TODO \(step(s| [16])/.test(textOf(bytes));
  return code.some(isPython) && code.every((file) => isPython(file) || isStarter(file)) ? python : typescript;
}
