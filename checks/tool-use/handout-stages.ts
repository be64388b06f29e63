// The steps of the handout. `earns` lists the checks that pass once a step is done. A step with `keptFor` is left out
// of the handout unless the course grades one of those checks.
import type { StagePlan } from 'toolgrade/authoring';

const TIME_CHECKS = ['time-tool', 'time-accurate', 'time-roundtrip'];
const STRETCH_CHECKS = ['no-tool', 'two-tools', 'bad-arguments', 'one-dispatcher'];

export const HANDOUT_STAGES: Record<string, StagePlan> = {
  tool: {
    step: 'Step 1',
    earns: ['weather-tool', 'weather-schema', 'registry-dispatch', 'clear-descriptions', 'lean-result'],
  },
  request: { step: 'Step 2', earns: ['tool-request'] },
  roundTrip: { step: 'Step 3', earns: ['tool-run', 'no-eval', 'tool-result', 'final-answer', 'token-delta'] },
  time: { step: 'Step 3, independent stage', earns: TIME_CHECKS, keptFor: [...TIME_CHECKS, 'two-tools'] },
  descriptions: { step: 'Step 4', earns: [], keptFor: ['clear-descriptions'] },
  chatty: { step: 'Step 5', earns: [], keptFor: ['token-delta', 'lean-result'] },
  anthropic: { step: 'Step 6', earns: ['anthropic-roundtrip'], keptFor: ['anthropic-roundtrip'] },
  stretch: { step: 'Stretch', earns: STRETCH_CHECKS, keptFor: STRETCH_CHECKS },
  reflection: { step: 'Reflection', earns: ['reflection'], keptFor: ['reflection'] },
};
