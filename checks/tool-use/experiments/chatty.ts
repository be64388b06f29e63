// The experiment of lab step 5: what the size of a result costs, on the request that carries it and on each one after.
// Noise is filler that the grader adds to the result. `bench` runs the learner's code, and sends requests of its own.

import type { Experiment, Message, Reply } from 'toolgrade/authoring';
import { type SharedCases, toolSpies } from '../cases.ts';
import { toolRoundTripOf } from '../reading/trips.ts';
import { formatInputTokenCount } from '../sections.ts';

const NOISE_SIZES = [0, 2500, 5000, 10_000];
/** The extra sizes exceed a real model's default context window, so they are used only when tokens are estimated. */
const ESTIMATED_SIZES = [...NOISE_SIZES, 20_000, 40_000];
const MAX_REPLY_TOKENS = 1; // Only a reply's count of input tokens is used.
const FOLLOW_UP_TURN_COUNT = 3;
const FOLLOW_UP_MESSAGES: Message[] = [
  { role: 'assistant', text: 'That is the weather right now.', calls: [] },
  { role: 'user', text: 'Thank you. Is that warm?', calls: [] },
];

export const chattyToolExperiment =
  ({ ordinary }: SharedCases): Experiment =>
  async (bench) => {
    const sizes = bench.liveModel ? NOISE_SIZES : ESTIMATED_SIZES;
    const repliesBySize: Reply[][] = [];
    for (const noise of sizes) {
      // The mock model asks for the tool, so that the sizes differ in nothing but the noise.
      const { next, results, toolRuns } = toolRoundTripOf(
        await bench.run({ ...ordinary.firstTrip, spy: toolSpies(noise) }),
        [],
      );
      if (!next || results.length === 0 || toolRuns.length === 0) return { needs: 'tool-result' };
      bench.showProgress(`${noise} characters of noise`);
      const tools = next.request.tools.map((tool) => ({ type: 'function', function: { ...tool } }));
      const counts: Reply[] = [];
      // Only the smallest and the largest result are followed through later turns.
      const followUpCount = noise === 0 || noise === sizes.at(-1) ? FOLLOW_UP_TURN_COUNT : 0;
      for (let turn = 0; turn <= followUpCount; turn++) {
        const followUps = Array.from({ length: turn }, () => FOLLOW_UP_MESSAGES).flat();
        counts.push(await bench.send([...next.request.messages, ...followUps], tools, MAX_REPLY_TOKENS));
      }
      repliesBySize.push(counts);
    }
    const turns = (repliesBySize[0] ?? []).map((lean, turn) => ({ lean, noisy: repliesBySize.at(-1)?.[turn] ?? lean }));
    const extras = turns.map(({ lean, noisy }) => noisy.inputTokens - lean.inputTokens);
    return [
      { kind: 'text', text: `Measured with ${bench.liveModel ?? 'estimates (cl100k), with no real model'}.` },
      {
        kind: 'table',
        headers: ['Noise (characters)', 'Input tokens'],
        rows: repliesBySize.map((counts, index) => [
          sizes[index] ?? 0,
          ...counts.slice(0, 1).map(formatInputTokenCount),
        ]),
        bars: 1, // The column of tokens is also drawn as bars.
      },
      { kind: 'text', text: `The result stays in the conversation. With ${sizes.at(-1)} characters of noise:` },
      {
        kind: 'table',
        headers: ['Call', 'Lean', 'Chatty', 'Extra'],
        rows: turns.map(({ lean, noisy }, turn) => [
          turn + 2, // The result first goes out in the conversation's second call.
          formatInputTokenCount(lean),
          formatInputTokenCount(noisy),
          extras[turn] ?? 0,
        ]),
      },
      {
        kind: 'text',
        text: `One chatty result cost ${extras.reduce((sum, each) => sum + each, 0)} extra input tokens over ${extras.length} calls.`,
      },
    ];
  };
