import { type Binding, type LanguageName, packagedText } from 'toolgrade/authoring';
import type { Climate } from './climate.ts';

const STARTER = ['tools.ts', 'roundtrip-ollama.ts', 'roundtrip-anthropic.ts', 'reflection.md'];

/** The starter and the handout. */
export const materials = (_language: LanguageName, _climate: Climate): Pick<Binding, 'starter' | 'handout'> => ({
  starter: () => Object.fromEntries(STARTER.map((name) => [name, packagedText(`student/${name}`)])),
  handout: () => packagedText('docs/lab.md'),
});
