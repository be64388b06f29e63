// Lab step 5: what the size of a result costs, on the call that carries it and on each call after.
import { CASES } from '../../checks/cases.ts';
import { asList } from '../base/json.ts';
import type { Prompt } from '../endpoint/conversation.ts';
import type { LiveModel } from '../endpoint/live/forwarding.ts';
import { scriptedModel } from '../endpoint/script.ts';
import { estimateInput } from '../endpoint/tokens.ts';
import { WIRES } from '../endpoint/wires/index.ts';
import { runCase } from '../evidence/trips.ts';
import type { Runner } from '../run/runner.ts';
import { probeModel } from './probe-model.ts';

const SIZES = [0, 2500, 5000, 10_000];
/** Past a real model's default context window, so only estimated. */
const ESTIMATED_SIZES = [...SIZES, 20_000, 40_000];
const LATER_TURNS = 3;
const FOLLOW_UP = [
  { role: 'assistant', content: 'That is the weather right now.' },
  { role: 'user', content: 'Thank you. Is that warm?' },
];

export interface Count {
  inputTokens: number;
  cappedBy?: number;
}

export interface Costs {
  bySize: ({ noise: number } & Count)[];
  /** From the call that carries the result on: with no noise, and with the most. */
  byTurn: { lean: Count; chatty: Count }[];
}

/** Undefined if the round-trip does not yet send a result from the registry. Without `live`, counts are estimates. */
export async function measureChatty(
  runner: Runner,
  live: LiveModel | undefined,
  onProgress: (waitingFor: string) => void,
): Promise<Costs | undefined> {
  async function count({ request: { wire }, body }: Prompt, laterTurns: number): Promise<Count> {
    const messages = [...asList(body.messages), ...Array.from({ length: laterTurns }, () => FOLLOW_UP).flat()];
    if (live) return probeModel(live, wire, { ...body, messages }, 1);
    return { inputTokens: estimateInput(WIRES[wire].readRequest({ ...body, messages }, {})) };
  }

  const bySize: Costs['bySize'] = [];
  const series: Count[][] = [];
  const sizes = live ? SIZES : ESTIMATED_SIZES;
  for (const noise of sizes) {
    const prompt = await requestWithResult(runner, noise);
    if (!prompt) return undefined;
    if (live) onProgress(`${noise} characters of noise: waiting for ${live.name}`);
    const first = await count(prompt, 0);
    bySize.push({ noise, ...first });
    if (noise !== 0 && noise !== sizes.at(-1)) continue;
    const counts = [first];
    for (let turn = 1; turn <= LATER_TURNS; turn++) counts.push(await count(prompt, turn));
    series.push(counts);
  }
  const [leans = [], chatties = []] = series;
  return { bySize, byTurn: leans.map((lean, turn) => ({ lean, chatty: chatties[turn] ?? lean })) };
}

/** The script asks for the tool, so that the sizes differ in nothing but the noise. */
async function requestWithResult(runner: Runner, noise: number): Promise<Prompt | undefined> {
  const script = scriptedModel(CASES.tokyo, 'chatty');
  let found: Prompt | undefined;
  const model = (prompt: Prompt): ReturnType<typeof script> => {
    if (prompt.request.messages.at(-1)?.role === 'tool') found ??= prompt;
    return script(prompt);
  };
  const [trip] = await runCase(runner, { ...CASES.tokyo, noise }, { model });
  return trip?.toolRuns.length ? found : undefined;
}
