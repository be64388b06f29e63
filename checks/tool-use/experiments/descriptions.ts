// Lab step 4: the same questions, with the learner's description of the weather tool and with one word in its place.
import { asObject, asText, type Block, type Experiment, type Json, type ToolCall } from 'toolgrade/authoring';
import { clip, describeCall, readPackageFile } from 'toolgrade/diagnoses';
import { exportedToolSchema, READ_EXPORTS_CASE, TIME_TOOL, WEATHER_TOOL } from '../reading/schemas.ts';

const ONE_WORD_DESCRIPTION = 'Data';
const MAX_REPLY_TOKENS = 256;
/** What `experiment descriptions` printed for the solution, with a real model. docs/live.md says how to record it again. */
const RECORDED_OUTPUT_PATH = 'templates/tool-use/descriptions-recorded.txt';

interface ExperimentQuestion {
  text: string;
  /** The arguments that the model should pass to the weather tool. Absent if it should call no tool. */
  wanted?: { city: string; unit?: string };
}

/** Few questions say "weather", or the model could choose the tool by its name and ignore the description. */
const EXPERIMENT_QUESTIONS: ExperimentQuestion[] = [
  { text: 'What is the weather in Paris?', wanted: { city: 'Paris' } },
  { text: 'How hot is Tokyo, in fahrenheit?', wanted: { city: 'Tokyo', unit: 'fahrenheit' } },
  { text: 'Do I need a coat in Reykjavik today?', wanted: { city: 'Reykjavik' } },
  { text: 'Is it a good day for a picnic in Lima?', wanted: { city: 'Lima' } },
  { text: 'Should I pack an umbrella for Oslo?', wanted: { city: 'Oslo' } },
  { text: 'How many people live in Tokyo?' },
  { text: 'Give me some data on the history of Paris.' },
  { text: 'What is 12 times 12?' },
];

interface ModelToolChoice {
  calls: ToolCall[];
  isToolRight: boolean;
  areArgumentsRight: boolean;
}

export const toolDescriptionsExperiment: Experiment = async (bench) => {
  if (!bench.liveModel) {
    const title =
      "A script makes no choices, so this is a recorded run of the lab's solution, and not of your code. Start Ollama to measure your own.";
    return [{ kind: 'listing', title, text: `\n${readPackageFile(RECORDED_OUTPUT_PATH).trimEnd()}` }];
  }
  if (!(await bench.passes('weather-schema'))) return { needs: 'weather-schema' };
  const exports = await bench.run(READ_EXPORTS_CASE);
  const [weather, time] = [
    asObject(exportedToolSchema(exports, WEATHER_TOOL).schema),
    exportedToolSchema(exports, TIME_TOOL),
  ];
  const vague = { ...weather, function: { ...asObject(weather.function), description: ONE_WORD_DESCRIPTION } };

  async function choose({ text, wanted }: ExperimentQuestion, schema: Json): Promise<ModelToolChoice> {
    const { calls } = await bench.send(
      [{ role: 'user', text, calls: [] }],
      [schema, ...(time.isWritten ? [time.schema ?? null] : [])],
      MAX_REPLY_TOKENS,
    );
    const call = calls.find(({ name }) => name === WEATHER_TOOL.name);
    const isToolRight = wanted ? call !== undefined : calls.length === 0;
    return { calls, isToolRight, areArgumentsRight: isToolRight && (!wanted || isWantedToolCall(call, wanted)) };
  }

  const pairs: ModelToolChoice[][] = [];
  for (const question of EXPERIMENT_QUESTIONS) {
    bench.showProgress(`Question ${pairs.length + 1} of ${EXPERIMENT_QUESTIONS.length}`);
    pairs.push([await choose(question, weather), await choose(question, vague)]);
  }
  return [{ kind: 'text', text: `Measured with ${bench.liveModel}.` }, ...comparisonBlocks(pairs)];
};

function isWantedToolCall(call: ToolCall | undefined, wanted: NonNullable<ExperimentQuestion['wanted']>): boolean {
  const { city, unit = 'celsius', ...invented } = asObject(call?.args);
  if (Object.keys(invented).length > 0) return false;
  const units = wanted.unit ? [wanted.unit] : ['celsius', 'fahrenheit'];
  return asText(city).toLowerCase().startsWith(wanted.city.toLowerCase()) && units.includes(asText(unit));
}

/** Each pair is one question's choices: with the full description, and with one word. */
function comparisonBlocks(pairs: ModelToolChoice[][]): Block[] {
  const shown = ({ calls, areArgumentsRight }: ModelToolChoice): string =>
    `${areArgumentsRight ? '✓' : '✗'} ${clip(calls.map(describeCall).join(', '), 45) || 'no tool'}`;
  const tally = (field: 'isToolRight' | 'areArgumentsRight'): number[] =>
    [0, 1].map((side) => pairs.filter((pair) => pair[side]?.[field]).length);
  const outOf = (count: number): string => `${count} of ${pairs.length}`;
  const [own = 0, oneWord = 0] = tally('areArgumentsRight');
  const text =
    own === oneWord
      ? 'This model did as well with one word as with the full description, on these questions.'
      : `${own > oneWord ? 'The full description' : 'The one word'} did better, by ${outOf(Math.abs(own - oneWord))} questions.`;
  const rows = [
    ...pairs.map((pair, index) => [EXPERIMENT_QUESTIONS[index]?.text ?? '', ...pair.map(shown)]),
    [],
    ['Right choice of tool', ...tally('isToolRight').map(outOf)],
    ['Right arguments too', outOf(own), outOf(oneWord)],
  ];
  return [
    { kind: 'table', headers: ['Question', 'Full description', `"${ONE_WORD_DESCRIPTION}"`], rows },
    { kind: 'text', text },
  ];
}
