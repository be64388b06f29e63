/** The lab's made-up weather. A course changes it so that last year's solutions no longer pass. */
export type Climate = {
  /** Whole degrees Celsius, by city. */
  cities: Record<string, number>;
  /** For any other city. */
  elsewhere: number;
};

export type WeatherArgs = { city: string; unit?: 'celsius' | 'fahrenheit' };

const DEFAULT_CLIMATE: Climate = { cities: { Paris: 18, Tokyo: 24, Reykjavik: 6 }, elsewhere: 15 };
export const WEATHER_CONDITIONS = 'clear';

export function validateClimate(changes: Partial<Climate>): Climate {
  const { cities, elsewhere, ...unknown } = { ...DEFAULT_CLIMATE, ...changes };
  const [stray] = Object.keys(unknown);
  if (stray) throw new Error(`toolUse takes cities and elsewhere, not ${stray}`);
  const temperatures = [...Object.values(cities), elsewhere];
  if (!temperatures.every(Number.isInteger))
    throw new Error('toolUse: each temperature must be a whole number of degrees Celsius');
  if (Object.keys(cities).length < 2) throw new Error('toolUse: give at least two cities');
  const readings = temperatures.flatMap((celsius) => [celsius, toFahrenheit(celsius)]);
  const twice = readings.find((reading, index) => readings.indexOf(reading) !== index);
  if (twice !== undefined)
    throw new Error(`toolUse: ${twice} occurs twice, counting Fahrenheit, so one result could pass for another`);
  return { cities, elsewhere };
}

const toFahrenheit = (celsius: number): number => Math.round(celsius * 1.8 + 32);

export function expectedTemperature({ cities, elsewhere }: Climate, { city, unit }: WeatherArgs): number {
  const celsius = Object.hasOwn(cities, city) ? (cities[city] ?? elsewhere) : elsewhere;
  return unit === 'fahrenheit' ? toFahrenheit(celsius) : celsius;
}
