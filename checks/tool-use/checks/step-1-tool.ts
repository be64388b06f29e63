import { type Check, check, firstOf, passed } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';
import { expectedTemperature } from '../climate.ts';
import { cityNotRequired, schemaUnitWrong, schemaUnusable } from '../mistakes/schema.ts';
import {
  changedByEarlierCall,
  diagnoseFailedWeatherCall,
  unitMislabelled,
  weatherCallFromRun,
  weatherResultShapeWrong,
  wrongTemperature,
} from '../mistakes/weather.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, WEATHER_TOOL } from '../reading/schemas.ts';

const STEP_LABEL = 'Step 1';

export const toolChecks = ({ climate, weatherCalls, registryCalls, inFahrenheit }: SharedCases): Check[] => [
  check({
    id: 'weather-tool',
    title: 'the weather function gives the right Celsius values',
    step: STEP_LABEL,
    points: 5,
    cases: { weatherCalls },
    judge: (seen) =>
      firstOf(seen.weatherCalls.map(weatherCallFromRun), [
        diagnoseFailedWeatherCall,
        weatherResultShapeWrong,
        wrongTemperature,
      ]),
  }),
  check({
    id: 'weather-schema',
    title: 'the weather schema describes the function',
    step: STEP_LABEL,
    points: 5,
    cases: { exports: READ_EXPORTS_CASE },
    judge: ({ exports }) =>
      firstOf(exportedToolSchema(exports, WEATHER_TOOL), [schemaUnusable, cityNotRequired, schemaUnitWrong]),
  }),
  check({
    id: 'registry-dispatch',
    title: 'the registry dispatches by name',
    step: STEP_LABEL,
    points: 10,
    needs: ['weather-tool'],
    headline: true,
    cases: {
      registryCalls,
      repeatedCalls: registryCalls.slice(0, 1).map((first) => ({ ...first, earlierArgs: first.args })),
    },
    judge: (seen) =>
      firstOf(seen.registryCalls.map(weatherCallFromRun), [
        diagnoseFailedWeatherCall,
        wrongTemperature,
        unitMislabelled,
      ]) ??
      firstOf(seen.repeatedCalls.map(weatherCallFromRun), [changedByEarlierCall]) ??
      passed(`${inFahrenheit.city}, fahrenheit → ${expectedTemperature(climate, inFahrenheit)}`),
  }),
];
