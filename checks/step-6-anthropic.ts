import { ANTHROPIC_MODEL } from '../graders/endpoint/live/anthropic.ts';
import { check, passed } from './check.ts';
import { notBegun } from './diagnoses/not-begun.ts';
import { resultSameAsIn } from './diagnoses/result.ts';
import { anthropicTrip } from './diagnoses/round-trip.ts';
import { inTrips } from './diagnoses/trip.ts';
import { registryDispatch } from './step-1-tool.ts';

const RETIRED = /^claude-(instant|[123][-.]|2$)/;

export const anthropicRoundtrip = check({
  id: 'anthropic-roundtrip',
  title: "the same round-trip works with Anthropic's content blocks",
  step: 'Step 6',
  tier: 'bonus',
  points: 5,
  needs: [registryDispatch],
  about: 'anthropic',
  judge(evidence) {
    const model = evidence.trips.anthropicTokyo?.[0]?.exchanges[0]?.request.model ?? '';
    const note = RETIRED.test(model)
      ? `Your model name is an old one. Against the real API, use ${ANTHROPIC_MODEL}.`
      : undefined;
    return (
      notBegun(evidence, 'anthropicTokyo') ??
      inTrips(evidence, ['anthropicTokyo', 'anthropicReykjavik'], anthropicTrip) ??
      inTrips(evidence, ['anthropicReykjavik'], [resultSameAsIn('anthropicTokyo')]) ??
      passed(note)
    );
  },
});
