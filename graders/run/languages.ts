import type { Submission } from '../submission/submission.ts';
import type { Language } from './language.ts';
import { typescript } from './typescript/index.ts';

export function languageOf(_submission: Submission): Language {
  return typescript;
}
