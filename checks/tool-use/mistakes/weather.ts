// What can be wrong with the weather tool, called alone.
import {
  anyOf,
  asObject,
  asText,
  type CallCase,
  codeOf,
  type Diagnosis,
  type FindingDetails,
  type Json,
  mistake,
  parseJson,
  returnedValue,
  type Seen,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import {
  closestName,
  declarationOf,
  escapeRegExp,
  isObject,
  type LineFinder,
  lineInBlock,
  nearestLine,
  stopDetails,
  toText,
  uncaughtErrorMatching,
} from 'toolgrade/diagnoses';
import type { ExpectedWeather } from '../cases.ts';
import { WEATHER_CONDITIONS, type WeatherArgs } from '../climate.ts';
import { temperaturesIn } from '../reading/numbers.ts';

const lineInWeatherFunction = (...patterns: RegExp[]): LineFinder =>
  lineInBlock(declarationOf('get_weather'), ...patterns);
const resultLine = lineInWeatherFunction(/\breturn\b.*\bcity\b/, /\breturn\b/, /\b(print|log)\(/);
const conversionLine = lineInWeatherFunction(/\b(32|1\.8)\b/, /fahrenheit/i);

export const MAX_LEAN_RESULT_BYTES = 1024;

export interface WeatherToolCall extends Seen<CallCase>, WeatherArgs, ExpectedWeather {
  result?: Json;
  /** What the result says the temperature is. */
  stated: number[];
}

export function weatherCallFromRun(seen: Seen<CallCase>): WeatherToolCall {
  const result = returnedValue(seen.outcome);
  return {
    ...seen,
    ...(seen.case.args as WeatherArgs),
    ...(seen.case.expected as ExpectedWeather),
    result,
    stated: temperaturesIn(result),
  };
}

const expectedWeatherText = ({ city, temperature, unit = 'celsius' }: WeatherToolCall): string =>
  show({ city, temperature, unit, conditions: WEATHER_CONDITIONS });

const resultDetails = (probe: WeatherToolCall, message: string): FindingDetails => ({
  message,
  expected: expectedWeatherText(probe),
  seen: show(probe.result),
  where: probe.case.key && probe.part('weather').place.line ? probe.part('weather').place : undefined,
});

function errorDetails(probe: WeatherToolCall, pattern?: RegExp): FindingDetails | undefined {
  const stop = uncaughtErrorMatching(probe, pattern);
  return stop && stopDetails(stop, expectedWeatherText(probe));
}

const positionalArguments = mistake<WeatherToolCall>({
  code: 'positional-arguments',
  detect: (probe) =>
    errorDetails(probe, /got an unexpected keyword argument|city\.\w+ is not a function/) ??
    (isObject(asObject(probe.result).city) && resultDetails(probe, 'The tool took all of its arguments for the city.')),
  hint: ({ words }) =>
    `${words.argumentsRule}: the model names its arguments, city and unit, so the function must use those very names.`,
});

const defaultUnitMissing = mistake<WeatherToolCall>({
  code: 'default-unit',
  detect: (probe) =>
    !probe.unit &&
    (errorDetails(probe, /missing 1 required positional argument: 'unit'|undefined \(reading/) ??
      (!probe.case.key &&
        'temperature' in asObject(probe.result) &&
        asObject(probe.result).unit !== 'celsius' &&
        resultDetails(probe, 'With no unit given, the unit is not celsius.'))),
  hint: 'The unit is optional, so the model often leaves it out. The function then uses celsius, and says so in its result.',
});

/** The cities in the table are tested first and have passed, so a failure here is caused by the unlisted city. */
const unknownCity = mistake<WeatherToolCall>({
  code: 'unknown-city',
  line: lineInWeatherFunction(/\[city\b|\.get\(/),
  detect(probe) {
    const { isListed, unit, stated, temperature, city } = probe;
    if (isListed || stated.includes(temperature) || (unit === 'fahrenheit' && stated.length > 0)) return undefined;
    return (
      errorDetails(probe) ??
      (probe.outcome.kind === 'returned' &&
        resultDetails(
          probe,
          `${city} is not in the table, and gives ${stated[0] ?? 'no temperature'}, not ${temperature}.`,
        ))
    );
  },
  hint: ({ celsius }) => `The model may name any city. One that is not in your table gets ${celsius} °C.`,
});

export const diagnoseFailedWeatherCall: Diagnosis<WeatherToolCall> = anyOf(
  positionalArguments,
  defaultUnitMissing,
  unknownCity,
  (probe) => stoppedIn(probe, expectedWeatherText(probe)),
);

function resultShapeHint({ result, output, words }: WeatherToolCall, field: string): string {
  if (result === undefined || result === null) {
    return `The function returned nothing.${output.trim() ? ' It printed something, but printing only shows a value to a person.' : ''} Its caller gets what follows return.`;
  }
  if (!isObject(result))
    return `The result is ${words.object} with four fields: city, temperature, unit and conditions.${isObject(parseJson(toText(result))) ? ' Return that itself: the round-trip turns it into JSON.' : ''}`;
  const near = field in result ? undefined : closestName(field, Object.keys(result));
  if (near) return `Your result has the key ${show(near)}, and the lab's name for it is ${show(field)}.`;
  if (!(field in result) || result[field] === null)
    return `The result has four fields: city, temperature, unit and conditions. Yours has no value for ${field}.`;
  const rules: Record<string, string> = {
    temperature: 'The temperature is a number, with no quotes and no unit in it.',
    city: 'The city is the one that was asked for.',
    unit: 'The unit is the one that was asked for, spelt the same way.',
    conditions: `The conditions are always "${WEATHER_CONDITIONS}".`,
  };
  return rules[field] ?? '';
}

const wrongFieldDetails = (probe: WeatherToolCall, field: string): FindingDetails => ({
  ...resultDetails(
    probe,
    isObject(probe.result) ? `The result's "${field}" is missing or wrong.` : 'The result is not the weather.',
  ),
  hint: resultShapeHint(probe, field),
});

const WEATHER_SHAPE_MISTAKE = {
  code: 'weather-shape',
  hint: 'The result has the city, the temperature as a number, the unit, and the conditions.',
};

export const weatherResultShapeWrong = mistake<WeatherToolCall>({
  ...WEATHER_SHAPE_MISTAKE,
  line: resultLine,
  detect(probe) {
    const { city, temperature, unit, conditions } = asObject(probe.result);
    const [wrong] =
      Object.entries({
        temperature: typeof temperature === 'number',
        city: typeof city === 'string' && city.toLowerCase() === probe.city.toLowerCase(),
        unit: unit === 'celsius',
        conditions: conditions === WEATHER_CONDITIONS,
      }).find(([, isRight]) => !isRight) ?? [];
    return wrong !== undefined && wrongFieldDetails(probe, wrong);
  },
});

/** A registry's entry may word its result as it likes, but a `unit` field in it must not name the other unit. */
export const unitMislabelled = mistake<WeatherToolCall>({
  ...WEATHER_SHAPE_MISTAKE,
  line: resultLine,
  detect: (probe) =>
    (probe.unit === 'fahrenheit' ? /^°?c/i : /^°?f/i).test(asText(asObject(probe.result).unit)) &&
    wrongFieldDetails(probe, 'unit'),
});

export const noTemperature = mistake<WeatherToolCall>({
  ...WEATHER_SHAPE_MISTAKE,
  line: resultLine,
  detect: (probe) => probe.stated.length === 0 && wrongFieldDetails(probe, 'temperature'),
});

const temperatureDetails = (probe: WeatherToolCall): FindingDetails =>
  resultDetails(
    probe,
    `${probe.city} gives ${probe.stated[0]}, not ${probe.temperature}${probe.unit === 'fahrenheit' ? ', in fahrenheit' : ''}.`,
  );

const celsiusWrong = mistake<WeatherToolCall>({
  code: 'wrong-temperature',
  line: (probe, near) => nearestLine(new RegExp(`${escapeRegExp(probe.city)}\\W+\\d`, 'i'))(probe, near),
  detect: (probe) => probe.unit !== 'fahrenheit' && temperatureDetails(probe),
  hint(probe) {
    const { stated, celsius, city } = probe;
    if (stated.some((value) => Math.abs(value - (celsius * 1.8 + 32)) < 1))
      return 'That is the temperature in Fahrenheit, and Celsius was asked for. Check the condition that decides whether to convert.';
    const isInTable = new RegExp(`${city}\\W{1,6}${celsius}\\b`, 'i').test(codeOf(probe));
    return isInTable
      ? `Your table has the right number for ${city}, and the look-up did not give it. Check the key that you look up, with its capitals, and what happens to the value next.`
      : "The weather is fake, so that everyone's is the same. Compare your table with the handout's, names and numbers.";
  },
});

const fahrenheitNotConverted = mistake<WeatherToolCall>({
  code: 'fahrenheit-not-converted',
  line: conversionLine,
  detect: (probe) => probe.stated.includes(probe.celsius) && temperatureDetails(probe),
  hint: 'The Celsius number came back. Follow the unit into the function, check that it is compared with "fahrenheit" spelt just so, and that the converted value is the one returned.',
});

const fahrenheitNotRounded = mistake<WeatherToolCall>({
  code: 'fahrenheit-not-rounded',
  line: conversionLine,
  detect: (probe) =>
    probe.stated.some((value) => Math.abs(value - probe.temperature) <= 1) && temperatureDetails(probe),
  hint: 'Round the converted value to the nearest whole number, up or down: 42.8 becomes 43, and 75.2 becomes 75.',
});

const fahrenheitFormula = mistake<WeatherToolCall>({
  code: 'fahrenheit-formula',
  line: conversionLine,
  detect: temperatureDetails,
  hint: 'Check the conversion on two points that you know: 0 °C is 32 °F, and 100 °C is 212 °F.',
});

export const wrongTemperature: Diagnosis<WeatherToolCall> = (probe) =>
  probe.stated.includes(probe.temperature)
    ? undefined
    : anyOf(noTemperature, celsiusWrong, fahrenheitNotConverted, fahrenheitNotRounded, fahrenheitFormula)(probe);

export const paddingLeftInResult = mistake<WeatherToolCall>({
  code: 'noise-left-in',
  line: lineInWeatherFunction(/repeat\(|["'] \* \d/, /\breturn\b/),
  detect: (probe) =>
    probe.outcome.kind === 'returned' &&
    probe.outcome.bytes >= MAX_LEAN_RESULT_BYTES && {
      ...resultDetails(probe, `The tool's result is ${probe.outcome.bytes} bytes long.`),
      expected: `under ${MAX_LEAN_RESULT_BYTES} bytes`,
    },
  hint: 'The model pays for every byte of a result, again on each later turn. Take the noise out, and return only what answers the question.',
});

/** Finds a weather tool that is wrong when a call is repeated. The call must be known to be right the first time. */
export const changedByEarlierCall = mistake<WeatherToolCall>({
  code: 'tool-keeps-state',
  line: lineInWeatherFunction(/\]\s*[-+*]?=(?!=)/),
  detect: (probe) =>
    (diagnoseFailedWeatherCall(probe) ?? wrongTemperature(probe)) &&
    resultDetails(probe, 'The same call gives another result the second time.'),
  hint: 'The first call was right, and changed something that the next one reads, such as an entry of your table. Work the result out in a new variable, and leave the table as it is.',
});
