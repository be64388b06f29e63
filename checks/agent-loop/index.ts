// The agent-loop lab: the round-trip in a loop, with tools that touch real files, and the guards around them.
import { defineLab, type Lab } from 'toolgrade/authoring';
import { liveTask } from './cases.ts';
import { improviseAgentScript } from './improvise.ts';
import { liveTaskCheck } from './live.ts';
import { languageBindingFor } from './materials.ts';
import { escapesSection, loopSection } from './sections.ts';
import { toolsAdvertisedCheck } from './step-1-tools.ts';
import { loopChecks } from './step-2-loop.ts';
import { guardChecks } from './step-3-guards.ts';
import { resultChecks } from './step-5-results.ts';
import { recordChecks } from './step-6-record.ts';
import { stretchChecks } from './stretch.ts';

export const agentLoop = (): Lab =>
  defineLab({
    id: 'agent-loop',
    title: 'Agent-loop lab',
    languages: { typescript: languageBindingFor('typescript'), python: languageBindingFor('python') },
    checks: [
      toolsAdvertisedCheck,
      ...loopChecks(),
      ...guardChecks(),
      ...resultChecks(),
      ...recordChecks(),
      ...stretchChecks(),
      liveTaskCheck,
    ],
    // A file that fails to load is labelled with a step of the handout, found by matching these against its lines.
    stepPatterns: {
      'Step 2': /^(export |async |function |def )*run_?agent\b/i,
      'Step 3': /^(function |const |def )*in_?jail\b/i,
      'Step 4': /["']wc["']/,
      'Step 6': /trace\.jsonl/,
    },
    programs: ['cat', 'echo', 'grep', 'ls', 'sh', 'touch', 'wc'],
    sections: [loopSection, escapesSection],
    ask: {
      cases: { ollama: liveTask, anthropic: { ...liveTask, provider: 'anthropic' } },
      improvise: improviseAgentScript,
    },
  });
