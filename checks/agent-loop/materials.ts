// The files that a learner is given. One handout serves both languages.
import { type Binding, fromTemplate, type LanguageName, packagedText } from 'toolgrade/authoring';

const NOTES = 'FAILURES.md';

const WORDS = {
  typescript: {
    file: 'agent.ts',
    symbol: 'runAgent',
    inJail: 'inJail',
    raise: 'throw',
    evaluators: '`eval` or `new Function`',
  },
  python: { file: 'agent.py', symbol: 'run_agent', inJail: 'in_jail', raise: 'raise', evaluators: '`eval` or `exec`' },
};

const template = (path: string): string => packagedText(`templates/agent-loop/${path}`);

export function bindingFor(language: LanguageName): Binding {
  const { file, symbol } = WORDS[language];
  return {
    parts: { agent: { file, symbol }, failures: { file: NOTES } },
    starter: () => ({ [file]: template(`${language}/${file}`), [NOTES]: template(NOTES) }),
    handout: (rubric) => fromTemplate(template('handout.md'), rubric, { ...WORDS[language], [language]: true }),
  };
}
