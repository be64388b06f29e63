// The agent-loop lab: the round-trip in a loop, with tools that touch real files, and the guards around them.
import { defineLab, type Lab } from 'toolgrade/authoring';
import { liveTask } from './cases.ts';
import { improvise } from './improvise.ts';
import { liveTaskCheck } from './live.ts';
import { bindingFor } from './materials.ts';
import { escapesSection, failuresSection, loopSection } from './sections.ts';
import { toolsAdvertised } from './step-1-tools.ts';
import { fileTools, noEval, shellTool, stepLimit, stopsWhenDone, wholeLoop } from './step-2-loop.ts';
import { jail, shellAllowList } from './step-3-guards.ts';
import { errorsGoBack, truncates } from './step-5-results.ts';
import { tokenLog, trace } from './step-6-record.ts';
import { failuresNoted, malformedArguments, shellJail } from './stretch.ts';

export const agentLoop = (): Lab =>
  defineLab({
    id: 'agent-loop',
    title: 'Agent-loop lab',
    languages: { typescript: bindingFor('typescript'), python: bindingFor('python') },
    checks: [
      toolsAdvertised,
      fileTools,
      shellTool,
      wholeLoop,
      stopsWhenDone,
      stepLimit,
      noEval,
      jail,
      shellAllowList,
      errorsGoBack,
      truncates,
      trace,
      tokenLog,
      malformedArguments,
      shellJail,
      failuresNoted,
      liveTaskCheck,
    ],
    programs: ['cat', 'echo', 'grep', 'ls', 'sh', 'touch', 'wc'],
    sections: [loopSection, escapesSection, failuresSection],
    ask: { cases: { ollama: liveTask, anthropic: { ...liveTask, provider: 'anthropic' } }, improvise },
  });
