import { type Check, check, firstOf, questionMissing, requestFaulty, tripOf } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';

export const requestChecks = ({ ordinary: { firstTrip, secondTrip } }: SharedCases): Check[] => [
  check({
    id: 'tool-request',
    title: 'the first request carries the question and advertises the tool',
    step: 'Step 2',
    points: 5,
    needs: ['weather-schema'],
    cases: { firstTrip, secondTrip },
    judge: (seen) => firstOf([tripOf(seen.firstTrip), tripOf(seen.secondTrip)], [requestFaulty, questionMissing]),
  }),
];
