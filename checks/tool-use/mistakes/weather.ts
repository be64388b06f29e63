// What can be wrong with the weather tool, called alone. A case has a `key` if it calls the tool through the registry
// (the learner's table of tools by name). A table gives the first of its rows that applies.
import {
  asObject,
  asText,
  type CallCase,
  codeOf,
  type Json,
  parseJson,
  returnedValue,
  type Seen,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import { closestName, escapeRegExp, isObject, mistakeOfRow, mistakeTable, toText } from 'toolgrade/diagnoses';
import { type Climate, expectedTemperature, WEATHER_CONDITIONS, type WeatherArgs } from '../climate.ts';
import { temperaturesIn } from '../reading/numbers.ts';

export const MAX_LEAN_RESULT_BYTES = 1024;

export interface WeatherToolCall extends Seen<CallCase>, WeatherArgs {
  /** The right temperature in the unit that was asked for, and in Celsius. */
  temperature: number;
  celsius: number;
  /** Whether the city is in the handout's table of temperatures. */
  isListed: boolean;
  /** Whether an earlier call in the same run named this city. */
  isRepeat: boolean;
  result?: Json;
  /** What the result says the temperature is. */
  stated: number[];
}

export const weatherCallsIn = ({ everyRun }: Seen<CallCase>): WeatherToolCall[] =>
  everyRun.map((run, index) => {
    const [args, climate] = [run.case.args as WeatherArgs, run.case.expected as Climate];
    const result = returnedValue(run.outcome);
    return {
      ...run,
      ...args,
      temperature: expectedTemperature(climate, args),
      celsius: expectedTemperature(climate, { city: args.city }),
      isListed: Object.hasOwn(climate.cities, args.city),
      isRepeat: everyRun.slice(0, index).some((earlier) => asObject(earlier.case.args).city === args.city),
      result,
      stated: temperaturesIn(result),
    };
  });

const RESULT_COLUMNS = {
  expected: ({ city, temperature, unit = 'celsius' }: WeatherToolCall) =>
    show({ city, temperature, unit, conditions: WEATHER_CONDITIONS }),
  seen: ({ result }: WeatherToolCall) => show(result),
  where: ({ part, place }: WeatherToolCall) => (part('weather').place.name ? part('weather').place : place),
};

const POSITIONAL_ARGUMENTS = {
  code: 'positional-arguments',
  hint: ({ words }: WeatherToolCall) =>
    `${words.argumentsRule}: the model names its arguments, city and unit, so the function must use those very names.`,
};

const DEFAULT_UNIT = {
  code: 'default-unit',
  hint: 'The unit is optional, so the model often leaves it out. The function then uses celsius, and says so in its result.',
};

const UNKNOWN_CITY = {
  code: 'unknown-city',
  // The cities in the table are tested first and have passed, so a failure here is caused by the unlisted city.
  when: ({ isListed, unit, stated, temperature }: WeatherToolCall) =>
    !isListed && !stated.includes(temperature) && (unit !== 'fahrenheit' || stated.length === 0),
  hint: ({ celsius }: WeatherToolCall) =>
    `The model may name any city. One that is not in your table gets ${celsius} °C.`,
};

export const weatherCallFailed = mistakeTable<WeatherToolCall>(RESULT_COLUMNS, [
  { ...POSITIONAL_ARGUMENTS, error: /got an unexpected keyword argument '(city|unit)'|city\.\w+ is not a function/ },
  {
    ...POSITIONAL_ARGUMENTS,
    when: ({ result }) => isObject(asObject(result).city),
    message: 'The tool took all of its arguments for the city.',
  },
  {
    ...DEFAULT_UNIT,
    when: ({ unit }) => !unit,
    error: /missing 1 required positional argument: 'unit'|undefined \(reading/,
  },
  {
    ...DEFAULT_UNIT,
    when: ({ unit, result, case: { key } }) =>
      !unit && !key && 'temperature' in asObject(result) && asObject(result).unit !== 'celsius',
    message: 'With no unit given, the unit is not celsius.',
  },
  { ...UNKNOWN_CITY, error: /^/ }, // Any uncaught error matches.
  (call) => stoppedIn(call, RESULT_COLUMNS.expected(call)),
  {
    ...UNKNOWN_CITY,
    message: ({ city, stated, temperature }) =>
      `${city} is not in the table, and gives ${stated[0] ?? 'no temperature'}, not ${temperature}.`,
  },
]);

/** The row for a result in which `field` is missing or breaks `rule`. */
const wrongField = (field: string, rule: string, when: (call: WeatherToolCall) => boolean) => ({
  code: 'weather-shape',
  when,
  message: ({ result }: WeatherToolCall) =>
    isObject(result) ? `The result's "${field}" is missing or wrong.` : 'The result is not the weather.',
  hint({ result, output, words }: WeatherToolCall): string {
    if (result === undefined || result === null)
      return `The function returned nothing.${output.trim() ? ' It printed something, but printing only shows a value to a person.' : ''} Its caller gets what follows return.`;
    if (!isObject(result))
      return `The result is ${words.object} with four fields: city, temperature, unit and conditions.${isObject(parseJson(toText(result))) ? ' Return that itself: the round-trip turns it into JSON.' : ''}`;
    const near = field in result ? undefined : closestName(field, Object.keys(result));
    if (near) return `Your result has the key ${show(near)}, and the lab's name for it is ${show(field)}.`;
    return (result[field] ?? null) === null
      ? `Your result has no value for ${field}. It needs four fields: city, temperature, unit and conditions.`
      : rule;
  },
});

const TEMPERATURE_RULE = 'The temperature is a number, with no quotes and no unit in it.';
const UNIT_RULE = 'The unit is the one that was asked for, spelt the same way.';

export const weatherResultShapeWrong = mistakeTable<WeatherToolCall>(RESULT_COLUMNS, [
  wrongField('temperature', TEMPERATURE_RULE, ({ result }) => typeof asObject(result).temperature !== 'number'),
  wrongField(
    'city',
    'The city is the one that was asked for.',
    ({ result, city }) => asText(asObject(result).city).toLowerCase() !== city.toLowerCase(),
  ),
  wrongField('unit', UNIT_RULE, ({ result, unit = 'celsius' }) => asObject(result).unit !== unit),
  wrongField(
    'conditions',
    `The conditions are always "${WEATHER_CONDITIONS}".`,
    ({ result }) => asObject(result).conditions !== WEATHER_CONDITIONS,
  ),
]);

/** A registry's entry may word its result as it likes, but a `unit` field in it must not name the other unit. */
export const unitMislabelled = mistakeTable<WeatherToolCall>(RESULT_COLUMNS, [
  wrongField('unit', UNIT_RULE, ({ result, unit }) =>
    (unit === 'fahrenheit' ? /^°?c/i : /^°?f/i).test(asText(asObject(result).unit)),
  ),
]);

export const noTemperature = mistakeTable<WeatherToolCall>(RESULT_COLUMNS, [
  wrongField('temperature', TEMPERATURE_RULE, ({ stated }) => stated.length === 0),
]);

const describeTemperature = ({ city, stated, temperature, unit }: WeatherToolCall): string =>
  `${city} gives ${stated[0]}, not ${temperature}${unit === 'fahrenheit' ? ', in fahrenheit' : ''}.`;

export const wrongTemperature = mistakeTable<WeatherToolCall>(
  { ...RESULT_COLUMNS, when: ({ stated, temperature }) => !stated.includes(temperature) },
  [
    noTemperature,
    {
      code: 'tool-keeps-state',
      when: ({ isRepeat, case: { key } }) => isRepeat && key,
      message: (call) => `After an earlier call for the same city, ${describeTemperature(call)}`,
      hint: 'The first call was right, and changed something that the next one reads, such as an entry of your table or a cache. Work the result out in a new variable on each call.',
    },
    {
      code: 'wrong-temperature',
      when: ({ unit }) => unit !== 'fahrenheit',
      message: describeTemperature,
      where: ({ file }) => ({ file }),
      hint(call) {
        const { stated, celsius, city } = call;
        if (stated.some((value) => Math.abs(value - (celsius * 1.8 + 32)) < 1))
          return 'That is the temperature in Fahrenheit, and Celsius was asked for. Check the condition that decides whether to convert.';
        return new RegExp(`${escapeRegExp(city)}\\W{1,6}${celsius}\\b`, 'i').test(codeOf(call))
          ? `Your table has the right number for ${city}, and the look-up did not give it. Check the key that you look up, with its capitals, and what happens to the value next.`
          : "The weather is fake, so that everyone's is the same. Compare your table with the handout's, names and numbers.";
      },
    },
    {
      code: 'fahrenheit-not-converted',
      when: ({ stated, celsius }) => stated.includes(celsius),
      message: describeTemperature,
      hint: 'The Celsius number came back. Follow the unit into the function, check that it is compared with "fahrenheit" spelt just so, and that the converted value is the one returned.',
    },
    {
      code: 'fahrenheit-not-rounded',
      when: ({ stated, temperature }) => stated.some((value) => Math.abs(value - temperature) <= 1),
      message: describeTemperature,
      hint: 'Round the converted value to the nearest whole number, up or down: 42.8 becomes 43, and 75.2 becomes 75.',
    },
    {
      code: 'fahrenheit-formula',
      message: describeTemperature,
      hint: 'Check the conversion on two points that you know: 0 °C is 32 °F, and 100 °C is 212 °F.',
    },
  ],
);

const bytesOf = ({ outcome }: WeatherToolCall): number => (outcome.kind === 'returned' ? outcome.bytes : 0);

export const paddingLeftInResult = mistakeOfRow<WeatherToolCall>({
  ...RESULT_COLUMNS,
  code: 'noise-left-in',
  when: (call) => bytesOf(call) >= MAX_LEAN_RESULT_BYTES,
  message: (call) => `The tool's result is ${bytesOf(call)} bytes long.`,
  expected: `under ${MAX_LEAN_RESULT_BYTES} bytes`,
  hint: 'The model pays for every byte of a result, again on each later turn. Take the noise out, and return only what answers the question.',
});
