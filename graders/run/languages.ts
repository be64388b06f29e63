import type { Language, LanguageName } from './language.ts';
import { python } from './python/index.ts';
import { typescript } from './typescript/index.ts';

export const LANGUAGES: Record<LanguageName, Language> = { typescript, python };
