// The files that a learner is given. One handout serves both languages.
import { type Binding, fromTemplate, type LanguageName, type StagePlan, stagesOf } from 'toolgrade/authoring';
import { packagedText } from 'toolgrade/diagnoses';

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

const RESULTS = ['errors-go-back', 'truncates'];
const RECORD = ['trace', 'token-log'];
const STRETCH = ['malformed-arguments', 'shell-jail', 'failures-noted'];

/** The guards stay in the handout even where they earn nothing, since learners go on to run a real model. */
const STAGES: Record<string, StagePlan> = {
  tools: { step: 'Step 1', earns: ['tools-advertised'] },
  loop: {
    step: 'Step 2',
    earns: ['file-tools', 'shell-tool', 'agent-loop', 'stops-when-done', 'step-limit', 'no-eval'],
  },
  jail: { step: 'Step 3', earns: ['jail'] },
  allowList: { step: 'Step 4', earns: ['shell-allow-list'] },
  results: { step: 'Step 5', earns: RESULTS, keptFor: [...RESULTS, 'malformed-arguments'] },
  record: { step: 'Step 6', earns: RECORD, keptFor: RECORD },
  stretch: { step: 'Stretch', earns: STRETCH, keptFor: [...STRETCH, 'live-task'] },
};

const template = (path: string): string => packagedText(`templates/agent-loop/${path}`);

export function bindingFor(language: LanguageName): Binding {
  const { file, symbol } = WORDS[language];
  return {
    parts: { agent: { file, symbol }, failures: { file: NOTES } },
    starter: () => ({ [file]: template(`${language}/${file}`), [NOTES]: template(NOTES) }),
    handout: (rubric) =>
      fromTemplate(template('handout.md'), rubric, {
        ...WORDS[language],
        [language]: true,
        ...stagesOf(STAGES, rubric.checks),
      }).replace(/\n{3,}(?=##)/g, '\n\n'),
  };
}
