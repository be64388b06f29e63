// The files that a learner is given. One handout serves both languages.

import { type Binding, fromTemplate, type LanguageName, type StagePlan, stagesOf } from 'toolgrade/authoring';
import { readPackageFile } from 'toolgrade/diagnoses';
import { PACKAGES } from '../packages.ts';

const FAILURES_FILE = 'FAILURES.md';

const HANDOUT_TERMS_BY_LANGUAGE = {
  typescript: {
    file: 'agent.ts',
    symbol: 'runAgent',
    inJail: 'inJail',
    raise: 'throw',
    evaluators: '`eval` or `new Function`',
  },
  python: { file: 'agent.py', symbol: 'run_agent', inJail: 'in_jail', raise: 'raise', evaluators: '`eval` or `exec`' },
};

const RESULT_CHECKS = ['errors-go-back', 'truncates'];
const LOGGING_CHECKS = ['trace', 'token-log'];
const STRETCH_CHECKS = ['malformed-arguments', 'shell-jail', 'failures-noted'];

// `earns` lists the checks that pass after a step of the handout. A step with `keptFor` is left out unless the course
// grades one of those. The two steps on guards always stay, since learners go on to run a real model.
const HANDOUT_STAGES: Record<string, StagePlan> = {
  tools: { step: 'Step 1', earns: ['tools-advertised'] },
  loop: {
    step: 'Step 2',
    earns: ['file-tools', 'shell-tool', 'agent-loop', 'stops-when-done', 'step-limit', 'no-eval'],
  },
  jail: { step: 'Step 3', earns: ['jail'] },
  allowList: { step: 'Step 4', earns: ['shell-allow-list'] },
  results: { step: 'Step 5', earns: RESULT_CHECKS, keptFor: [...RESULT_CHECKS, 'malformed-arguments'] },
  record: { step: 'Step 6', earns: LOGGING_CHECKS, keptFor: LOGGING_CHECKS },
  stretch: { step: 'Stretch', earns: STRETCH_CHECKS, keptFor: [...STRETCH_CHECKS, 'live-task'] },
};

const readTemplateFile = (path: string): string => readPackageFile(`templates/agent-loop/${path}`);

export function languageBindingFor(language: Exclude<LanguageName, 'any'>): Binding {
  const { file, symbol } = HANDOUT_TERMS_BY_LANGUAGE[language];
  return {
    parts: { agent: { file, symbol }, failures: { file: FAILURES_FILE } },
    packages: PACKAGES[language],
    starter: () => ({
      [file]: readTemplateFile(`${language}/${file}`),
      [FAILURES_FILE]: readTemplateFile(FAILURES_FILE),
    }),
    handout: (rubric) =>
      fromTemplate(readTemplateFile('handout.md'), rubric, {
        ...HANDOUT_TERMS_BY_LANGUAGE[language],
        [language]: true,
        ...stagesOf(HANDOUT_STAGES, rubric.checks),
      }).replace(/\n{3,}(?=##)/g, '\n\n'),
  };
}
