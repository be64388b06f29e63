// The checks of the weather tool with no model: its function, its schema, and its entry in the registry of tools.
import { type Check, check, firstOf, passed } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';
import { expectedTemperature } from '../climate.ts';
import { schemaUnusable, weatherParametersWrong } from '../mistakes/schema.ts';
import {
  unitMislabelled,
  weatherCallFailed,
  weatherCallsIn,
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
      firstOf(
        weatherCallsIn(seen.weatherCalls).filter(({ unit }) => unit !== 'fahrenheit'),
        [weatherCallFailed, weatherResultShapeWrong, wrongTemperature],
      ),
  }),
  check({
    id: 'weather-schema',
    title: 'the weather schema describes the function',
    step: STEP_LABEL,
    points: 5,
    cases: { exports: READ_EXPORTS_CASE },
    judge: ({ exports }) =>
      firstOf(exportedToolSchema(exports, WEATHER_TOOL), [schemaUnusable, weatherParametersWrong]),
  }),
  check({
    id: 'registry-dispatch',
    title: 'the registry dispatches by name',
    step: STEP_LABEL,
    points: 10,
    needs: ['weather-tool'],
    headline: true,
    cases: { registryCalls, weatherCalls },
    judge(seen) {
      // A shape that is wrong in Celsius too has already cost weather-tool.
      const [misshapen] = weatherCallsIn(seen.weatherCalls).filter(weatherResultShapeWrong);
      return (
        firstOf(weatherCallsIn(seen.registryCalls), [weatherCallFailed, wrongTemperature, unitMislabelled]) ??
        (misshapen?.unit === 'fahrenheit' ? weatherResultShapeWrong(misshapen) : undefined) ??
        passed(`${inFahrenheit.city}, fahrenheit → ${expectedTemperature(climate, inFahrenheit)}`)
      );
    },
  }),
];
