import { type Check, check, firstOf, questionMissing, requestFaulty, tripOf } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';
import { schemaNotSentWhole } from '../mistakes/schema.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, WEATHER_TOOL } from '../reading/schemas.ts';

export const requestChecks = ({ ordinary: { firstTrip, secondTrip }, variedTrip }: SharedCases): Check[] => [
  check({
    id: 'tool-request',
    title: 'the first request carries the question and advertises the tool',
    step: 'Step 2',
    points: 5,
    needs: ['weather-schema'],
    cases: { firstTrip, secondTrip, variedTrip, exports: READ_EXPORTS_CASE },
    judge(seen) {
      const [varied, typed] = [tripOf(seen.variedTrip), seen.variedTrip.case.question];
      // A script may ask a question of its own. But if it sends the start of the one that was typed, it must send it all.
      const question = varied.questionSent?.includes(typed.slice(0, 10)) ? typed.replace(/\?$/, '') : varied.question;
      return firstOf(
        [tripOf(seen.firstTrip), tripOf(seen.secondTrip), { ...varied, question }],
        [requestFaulty, questionMissing, schemaNotSentWhole(exportedToolSchema(seen.exports, WEATHER_TOOL))],
      );
    },
  }),
];
