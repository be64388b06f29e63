import { type Check, check, firstOf, notBegun } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';
import { resultIdenticalToOtherRun } from '../mistakes/payload.ts';
import { anthropicRoundTripDiagnoses } from '../mistakes/round-trip.ts';
import { toolRoundTripOf } from '../reading/trips.ts';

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
    cases: { anthropicFirst, anthropicSecond, probes },
    judge(seen) {
      const [first, second] = [
        toolRoundTripOf(seen.anthropicFirst, seen.probes),
        toolRoundTripOf(seen.anthropicSecond, seen.probes),
      ];
      return (
        notBegun(first) ??
        firstOf([first, second], anthropicRoundTripDiagnoses) ??
        resultIdenticalToOtherRun(first)(second)
      );
    },
  }),
];
