// The check of the round-trip in Anthropic's format. The model's call comes alone in the first conversation, and amid
// text in the second. `probes` are direct calls of the learner's tools, which show what results to expect.
import { type Check, check, firstOf, notBegun } from 'toolgrade/authoring';
import { firstBlockAssumed } from 'toolgrade/diagnoses';
import type { SharedCases } from '../cases.ts';
import { resultIdenticalToOtherRun } from '../mistakes/payload.ts';
import { anthropicRoundTripDiagnoses } from '../mistakes/round-trip.ts';
import { schemaNotSentWhole } from '../mistakes/schema.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, WEATHER_TOOL } from '../reading/schemas.ts';
import { toolFailsAlone, toolRoundTripOf } from '../reading/trips.ts';

export const anthropicChecks = ({
  ordinary: { probes },
  anthropicTrips: [anthropicFirst, anthropicSecond],
}: SharedCases): Check[] => [
  check({
    id: 'anthropic-roundtrip',
    title: "the same round-trip works with Anthropic's content blocks",
    step: 'Step 6',
    tier: 'bonus',
    points: 5,
    needs: ['registry-dispatch'],
    cases: { anthropicFirst, anthropicSecond, probes, exports: READ_EXPORTS_CASE },
    judge(seen) {
      const first = toolRoundTripOf(seen.anthropicFirst, seen.probes);
      const second = toolRoundTripOf(seen.anthropicSecond, seen.probes);
      return (
        notBegun(first) ??
        firstBlockAssumed(second) ??
        firstOf(toolFailsAlone(second) ? first : [first, second], anthropicRoundTripDiagnoses) ??
        resultIdenticalToOtherRun(first)(second) ??
        schemaNotSentWhole(exportedToolSchema(seen.exports, WEATHER_TOOL))(first)
      );
    },
  }),
];
