import { asObject, isObject } from '../../graders/base/json.ts';
import { KB } from '../../graders/base/limits.ts';
import type { Probe } from '../../graders/evidence/evidence.ts';
import { returnedValue } from '../../graders/run/outcome.ts';
import { isKnownCity, temperatureFor, type WeatherArgs } from '../cases.ts';
import { type Finding, finding, firstFinding, given } from '../check.ts';
import { temperaturesIn } from './numbers.ts';
import { show, showCall } from './show.ts';
import { stoppedIn } from './stops.ts';

type WeatherProbe = Probe<WeatherArgs>;
type ProbeDiagnosis = (probe: WeatherProbe) => Finding | undefined;

const rightResult = (args: WeatherArgs) => ({
  city: args.city,
  temperature: temperatureFor(args),
  unit: args.unit ?? 'celsius',
  conditions: 'clear',
});

/** The first finding of any diagnosis on any call of the function `name`. */
export const inCalls = (name: string, probes: WeatherProbe[], diagnoses: ProbeDiagnosis[]): Finding | undefined =>
  firstFinding(probes, (probe) =>
    given(
      showCall({ name, args: probe.args }),
      firstFinding(diagnoses, (diagnose) => diagnose(probe)),
    ),
  );

const about = ({ args, outcome }: WeatherProbe, mistake: Finding['mistake'], message: string): Finding =>
  finding(mistake, message, show(rightResult(args)), show(returnedValue(outcome)));

export const callStopped: ProbeDiagnosis = ({ args, outcome }) => {
  const stop = stoppedIn(outcome, show(rightResult(args)));
  const symptom = outcome.kind === 'stopped' && outcome.symptom;
  if (stop && symptom === 'arguments-not-taken') return { ...stop, mistake: 'positional-arguments' };
  if (stop && symptom === 'unit-required') return { ...stop, mistake: 'default-unit' };
  // The known cities are tried first, so an error here comes from the city.
  return stop?.mistake === 'uncaught-error' && !isKnownCity(args.city) ? { ...stop, mistake: 'unknown-city' } : stop;
};

export const argumentsMisread: ProbeDiagnosis = (probe) =>
  isObject(asObject(returnedValue(probe.outcome)).city)
    ? about(probe, 'positional-arguments', 'The tool took all of its arguments for the city.')
    : undefined;

export const wrongShape: ProbeDiagnosis = (probe) => {
  const { city, temperature, unit, conditions } = asObject(returnedValue(probe.outcome));
  if (typeof temperature !== 'number' && !isKnownCity(probe.args.city)) {
    return about(probe, 'unknown-city', 'A city that is not in the table gets no temperature.');
  }
  if (!probe.args.unit && unit !== 'celsius')
    return about(probe, 'default-unit', 'With no unit given, the unit is not celsius.');
  const wrong = Object.entries({
    temperature: typeof temperature === 'number',
    city: typeof city === 'string' && city.toLowerCase() === probe.args.city.toLowerCase(),
    unit: unit === 'celsius',
    conditions: conditions === 'clear',
  }).find(([, isRight]) => !isRight);
  return wrong && about(probe, 'weather-shape', `The result's "${wrong[0]}" is missing or wrong.`);
};

export const wrongTemperature: ProbeDiagnosis = (probe) => {
  const { args, outcome } = probe;
  const right = temperatureFor(args);
  const seen = temperaturesIn(returnedValue(outcome));
  if (seen.includes(right)) return undefined;
  if (seen.length === 0) return about(probe, 'weather-shape', 'The result has no temperature.');
  const gives = `${args.city} gives ${seen[0]}, not ${right}`;
  if (args.unit !== 'fahrenheit')
    return about(probe, isKnownCity(args.city) ? 'wrong-temperature' : 'unknown-city', `${gives}.`);
  if (seen.includes(temperatureFor({ city: args.city })))
    return about(probe, 'fahrenheit-not-converted', `${gives}, in fahrenheit.`);
  const isClose = seen.some((value) => Math.abs(value - right) <= 1);
  return about(probe, isClose ? 'fahrenheit-not-rounded' : 'fahrenheit-formula', `${gives}, in fahrenheit.`);
};

export const noWeather: ProbeDiagnosis = (probe) =>
  temperaturesIn(returnedValue(probe.outcome)).length === 0
    ? about(probe, 'weather-shape', 'The result has no temperature.')
    : undefined;

export const noiseLeftIn: ProbeDiagnosis = ({ outcome }) =>
  outcome.kind === 'returned' && outcome.bytes >= KB
    ? finding(
        'noise-left-in',
        `The tool's result is ${outcome.bytes} bytes long.`,
        `under ${KB} bytes`,
        show(outcome.value),
      )
    : undefined;
