// The tool-use lab: a tool, its schema and a registry, then a round-trip with a model, written by hand.

import { type Binding, defineLab, type Lab } from 'toolgrade/authoring';
import { sharedCases } from './cases.ts';
import { liveChecks } from './checks/live.ts';
import { reflectionCheck } from './checks/reflection.ts';
import { toolChecks } from './checks/step-1-tool.ts';
import { requestChecks } from './checks/step-2-request.ts';
import { roundTripChecks } from './checks/step-3-roundtrip.ts';
import { timeChecks } from './checks/step-3-time.ts';
import { clearDescriptionsCheck } from './checks/step-4-descriptions.ts';
import { chattyChecks } from './checks/step-5-chatty.ts';
import { anthropicChecks } from './checks/step-6-anthropic.ts';
import { stretchChecks } from './checks/stretch.ts';
import { type Climate, validateClimate } from './climate.ts';
import { chattyToolExperiment } from './experiments/chatty.ts';
import { toolDescriptionsExperiment } from './experiments/descriptions.ts';
import { defaultCalls, improviseToolUseScript } from './improvise.ts';
import { languageBindingFor } from './materials.ts';
import { resultEncodingNotes } from './notes.ts';
import { roundTripSection, tokensSection } from './sections.ts';

/** Checks refer to the learner's files and exports by these keys (parts), which each language maps to its own names. */
const toolFileParts = (file: string, weather: string, dispatcher: string): Binding['parts'] => ({
  tools: { file },
  weather: { file, symbol: weather },
  weatherSchema: { file, symbol: 'WEATHER_SCHEMA' },
  timeSchema: { file, symbol: 'TIME_SCHEMA' },
  registry: { file, symbol: 'REGISTRY' },
  dispatcher: { file, symbol: dispatcher },
});

const TYPESCRIPT_PARTS: Binding['parts'] = {
  ...toolFileParts('tools.ts', 'getWeather', 'runTool'),
  ollama: { file: 'roundtrip-ollama.ts', symbol: 'roundTrip' },
  anthropic: { file: 'roundtrip-anthropic.ts', symbol: 'roundTrip' },
  reflection: { file: 'reflection.md' },
};

const PYTHON_PARTS: Binding['parts'] = {
  ...toolFileParts('tools.py', 'get_weather', 'run_tool'),
  // The published Python lab does not say what to call this schema.
  timeSchema: { file: 'tools.py', symbol: 'TIME_SCHEMA', mayHaveAnyName: true },
  ollama: { file: 'roundtrip_ollama.py', orAnyScriptUsing: 'tools.py' },
  anthropic: { file: 'roundtrip_anthropic.py', orAnyScriptUsing: 'tools.py' },
  reflection: { file: 'reflection.md' },
};

export function toolUse(changes: Partial<Climate> = {}): Lab {
  const climate = validateClimate(changes);
  const shared = sharedCases(climate);
  return defineLab({
    id: 'tool-use',
    title: 'Tool-use lab',
    languages: {
      typescript: languageBindingFor('typescript', TYPESCRIPT_PARTS, climate),
      python: languageBindingFor('python', PYTHON_PARTS, climate),
    },
    checks: [
      ...toolChecks(shared),
      ...requestChecks(shared),
      ...roundTripChecks(shared),
      ...timeChecks(shared),
      clearDescriptionsCheck,
      ...chattyChecks(shared),
      ...anthropicChecks(shared),
      ...stretchChecks(shared),
      reflectionCheck,
      ...liveChecks(shared),
    ],
    // A file that fails to load is labelled with a step of the handout, found by matching these against its lines.
    stepPatterns: {
      'Step 3': /tool_call|REGISTRY\[\w|____/,
      'Step 3, independent stage':
        /^(export |async |function |const |def )*(get_?time|TIME_SCHEMA)\b|^from (datetime|zoneinfo)|get_time["']?:/i,
      Stretch: /^(export |async |function |const |def )*run_?tool\b/i,
    },
    defaultCalls,
    sections: [roundTripSection(shared), tokensSection(shared)],
    notes: resultEncodingNotes(shared),
    experiments: { descriptions: toolDescriptionsExperiment, chatty: chattyToolExperiment(shared) },
    ask: {
      cases: { ollama: shared.ordinary.firstTrip, anthropic: shared.anthropicTrips[0] },
      improvise: improviseToolUseScript,
    },
    toolCall: (name, args) => ({ call: 'registry', key: name, args }),
  });
}
