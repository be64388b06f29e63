import { check, passed } from './check.ts';
import { answerWrong } from './diagnoses/answer.ts';
import { toolNotRun } from './diagnoses/dispatch.ts';
import { noResult, resultLost } from './diagnoses/result.ts';
import { asked } from './diagnoses/round-trip.ts';
import { type Rule, schemaIsWrong } from './diagnoses/schema.ts';
import { noClockTime, timeIsWrong } from './diagnoses/time.ts';
import { inTrips } from './diagnoses/trip.ts';
import { finalAnswer } from './step-3-roundtrip.ts';

const step = 'Step 3, independent stage';

const RULES: Rule[] = [
  {
    args: { timezone: 'Asia/Tokyo' },
    accepted: true,
    mistake: 'schema-required',
    message: 'The schema does not accept a timezone alone.',
  },
  {
    args: { timezone: 9 },
    accepted: false,
    mistake: 'schema-parameter',
    message: 'The timezone need not be a string.',
  },
];

export const timeTool = check({
  id: 'time-tool',
  title: 'get_time has a schema and a place in the registry',
  step,
  points: 5,
  about: 'timeSchema',
  judge: (evidence) =>
    schemaIsWrong(evidence, 'timeSchema', { name: 'get_time', parameter: 'timezone' }, RULES) ??
    noClockTime(evidence.timeCalls) ??
    passed(),
});

export const timeAccurate = check({
  id: 'time-accurate',
  title: 'get_time gives the real time in each zone',
  step,
  points: 5,
  needs: [timeTool],
  about: 'getTime',
  judge: ({ timeCalls }) => timeIsWrong(timeCalls) ?? passed(),
});

export const timeRoundtrip = check({
  id: 'time-roundtrip',
  title: 'the round-trip works for get_time too',
  step,
  points: 10,
  needs: [timeTool, finalAnswer],
  about: 'ollama',
  headline: true,
  judge: (evidence) =>
    inTrips(evidence, ['time'], [...asked, toolNotRun, noResult, resultLost, answerWrong]) ??
    passed('With both tools advertised, get_time ran and its result reached the model.'),
});
