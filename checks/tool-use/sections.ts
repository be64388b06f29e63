// What the lab adds to a report: a diagram of one round-trip, and the tokens that filler (noise) in a result costs.
import type { Block, ConverseCase, Reply, Section, SectionInput, Seen } from 'toolgrade/authoring';
import { clip, repliesOf, sequenceDiagramOf, transcriptOf } from 'toolgrade/diagnoses';
import type { SharedCases } from './cases.ts';
import { toolRoundTripOf } from './reading/trips.ts';

type SectionMaker = (graded: SectionInput) => Section | undefined;

/** The conversation that broke first, or else the real model's, or else the plainest scripted one. */
export const roundTripSection =
  ({ ordinary, liveWeather }: SharedCases): SectionMaker =>
  ({ seenIn, failures }) => {
    const failure = failures.find(({ run }) => 'converse' in run.case && run.exchanges.length > 0);
    const live = seenIn(liveWeather);
    const seen =
      (failure?.run as Seen<ConverseCase> | undefined) ??
      (live && repliesOf(live).length > 1 ? live : seenIn(ordinary.firstTrip));
    if (!seen?.exchanges.length) return undefined;
    const trip = toolRoundTripOf(seen, []);
    const printed: Block[] = seen.output.trim()
      ? [{ kind: 'listing', title: 'What your program printed', text: clip(seen.output, 4000) }]
      : [];
    return {
      title: 'Your round-trip',
      blocks: [
        {
          kind: 'text',
          text: `${seen.file} with ${seen.liveModel ?? 'the scripted model'}${failure ? `, as ${failure.check} saw it` : ''}.`,
        },
        sequenceDiagramOf({ ...trip, calls: trip.toolRuns }, failure),
        { kind: 'listing', title: 'The conversation', text: transcriptOf(seen) },
        ...printed,
      ],
    };
  };

export const formatInputTokenCount = ({ inputTokens, cappedBy }: Reply): string | number =>
  cappedBy ? `${inputTokens} (capped by a window of ${cappedBy})` : inputTokens;

export const tokensSection =
  ({ ordinary, chattyTrip, liveWeather, liveChatty }: SharedCases): SectionMaker =>
  ({ seenIn }) => {
    const pairs = [
      [ordinary.firstTrip, chattyTrip],
      [liveWeather, liveChatty],
    ];
    const rows = pairs.flatMap((pair) => {
      const runs = pair.map((testCase) => seenIn(testCase));
      // This is each run's last reply. The first does not count, since its request has no result in it.
      const [lean, chatty] = runs.map((run) => run && repliesOf(run).slice(1).at(-1));
      if (!lean || !chatty) return [];
      return [
        [
          runs[1]?.liveModel ?? 'Scripted model (estimates, cl100k)',
          runs[1]?.appendedLength ?? 0,
          lean.inputTokens,
          formatInputTokenCount(chatty),
          chatty.inputTokens - lean.inputTokens,
        ],
      ];
    });
    if (rows.length === 0) return undefined;
    return {
      title: 'What a chatty tool costs',
      blocks: [
        { kind: 'text', text: "Input tokens of the last call, without and with noise in the tool's result." },
        { kind: 'table', headers: ['Model', 'Characters of noise', 'Lean', 'Chatty', 'Difference'], rows },
      ],
    };
  };
