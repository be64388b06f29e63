import { type Check, check, firstOf, passed } from 'toolgrade/authoring';
import type { SharedCases } from '../cases.ts';
import { temperatureIn } from '../climate.ts';
import { cityNotRequired, schemaUnit, schemaUnusable } from '../mistakes/schema.ts';
import { callFailed, changedByEarlierCall, toWeatherCall, wrongShape, wrongTemperature } from '../mistakes/weather.ts';
import { READ_EXPORTS_CASE, schemaIn, WEATHER_TOOL } from '../reading/schemas.ts';

const step = 'Step 1';

export const toolChecks = ({ climate, weatherCalls, registryCalls, inFahrenheit }: SharedCases): Check[] => [
  check({
    id: 'weather-tool',
    title: 'the weather function gives the right Celsius values',
    step,
    points: 5,
    cases: { weatherCalls },
    judge: (seen) => firstOf(seen.weatherCalls.map(toWeatherCall), [callFailed, wrongShape, wrongTemperature]),
  }),
  check({
    id: 'weather-schema',
    title: 'the weather schema describes the function',
    step,
    points: 5,
    cases: { exports: READ_EXPORTS_CASE },
    judge: ({ exports }) => firstOf(schemaIn(exports, WEATHER_TOOL), [schemaUnusable, cityNotRequired, schemaUnit]),
  }),
  check({
    id: 'registry-dispatch',
    title: 'the registry dispatches by name',
    step,
    points: 10,
    needs: ['weather-tool'],
    headline: true,
    cases: {
      registryCalls,
      repeatedCalls: registryCalls.slice(0, 1).map((first) => ({ ...first, earlierArgs: first.args })),
    },
    judge: (seen) =>
      firstOf(seen.registryCalls.map(toWeatherCall), [callFailed, wrongTemperature]) ??
      firstOf(seen.repeatedCalls.map(toWeatherCall), [changedByEarlierCall]) ??
      passed(`${inFahrenheit.city}, fahrenheit → ${temperatureIn(climate, inFahrenheit)}`),
  }),
];
