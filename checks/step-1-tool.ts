import { temperatureFor } from './cases.ts';
import { check, passed } from './check.ts';
import { listedValues, type Rule, schemaIsWrong } from './diagnoses/schema.ts';
import { show } from './diagnoses/show.ts';
import { argumentsMisread, callStopped, inCalls, wrongShape, wrongTemperature } from './diagnoses/weather.ts';

export const weatherTool = check({
  id: 'weather-tool',
  title: 'the weather function gives the right Celsius values',
  step: 'Step 1',
  points: 5,
  about: 'getWeather',
  judge: ({ weatherCalls, words }) =>
    inCalls(words.getWeather, weatherCalls, [callStopped, argumentsMisread, wrongShape, wrongTemperature]) ?? passed(),
});

const UNITS = ['celsius', 'fahrenheit'];
const city = 'Paris';

const unitRule = (unit: Rule['args'][string]): Rule => {
  const accepted = UNITS.some((known) => known === unit);
  const message = `The schema ${accepted ? 'refuses' : 'allows'} the unit ${show(unit)}.`;
  return { args: { city, unit }, accepted, mistake: 'schema-unit', message };
};

const RULES: Rule[] = [
  { args: { city }, accepted: true, mistake: 'schema-required', message: 'The schema does not accept a city alone.' },
  {
    args: { unit: 'celsius' },
    accepted: false,
    mistake: 'schema-required',
    message: 'The schema does not require the city.',
  },
  { args: { city: 18 }, accepted: false, mistake: 'schema-parameter', message: 'The city need not be a string.' },
  ...[...UNITS, 'kelvin'].map(unitRule),
];

export const weatherSchema = check({
  id: 'weather-schema',
  title: 'the weather schema describes the function',
  step: 'Step 1',
  points: 5,
  about: 'weatherSchema',
  judge(evidence) {
    const listed = listedValues(evidence, 'unit').filter((unit) => unit !== null);
    return (
      schemaIsWrong(evidence, 'weatherSchema', { name: 'get_weather', parameter: 'city' }, [
        ...RULES,
        ...listed.map(unitRule),
      ]) ?? passed()
    );
  },
});

export const registryDispatch = check({
  id: 'registry-dispatch',
  title: 'the registry dispatches by name',
  step: 'Step 1',
  points: 10,
  needs: [weatherTool],
  about: 'registry',
  headline: true,
  judge: ({ registryCalls }) =>
    inCalls('REGISTRY.get_weather', registryCalls, [callStopped, argumentsMisread, wrongTemperature]) ??
    passed(`Tokyo, fahrenheit → ${temperatureFor({ city: 'Tokyo', unit: 'fahrenheit' })}`),
});
