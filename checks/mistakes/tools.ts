import type { Words } from '../../graders/run/language.ts';

/** The tools and their schemas. */
export const toolHints = (words: Words) => ({
  'weather-shape': `The result is ${words.object} with the city, the temperature as a number, the unit, and the conditions "clear".`,
  'positional-arguments': `${words.argumentsRule}: the model names its arguments, and their order means nothing.`,
  'wrong-temperature': "The weather is fake, so that everyone's is the same. Compare your table with the handout's.",
  'unknown-city': 'The model may name any city. One that is not in your table gets 15 °C.',
  'default-unit':
    'The unit is optional, so the model often leaves it out. The function then uses celsius, and says so in its result.',
  'fahrenheit-not-converted':
    'The Celsius number came back. Follow the unit from the registry into the function, and convert when it is fahrenheit.',
  'fahrenheit-formula': 'Check the conversion on two points that you know: 0 °C is 32 °F, and 100 °C is 212 °F.',
  'fahrenheit-not-rounded':
    'Round the converted value to the nearest whole number: 42.8 becomes 43, and 75.2 becomes 75.',
  'schema-envelope':
    'Ollama reads a tool as a wrapper of type "function" around its name, description and parameters. It accepts other shapes without complaint, and the model then never sees the tool.',
  'schema-name':
    "The model asks for a tool by the name in its schema, so that name and the registry's key must be the same.",
  'schema-invalid':
    'parameters is a JSON Schema of type "object": properties maps each name to its own schema, and required is a list of names beside it.',
  'schema-parameter':
    'The model fills in the names and types that the schema gives it, so they must be the ones that the function reads.',
  'schema-required':
    'List in required what the function cannot do without, and nothing else: the model has to invent a value for all that is listed.',
  'schema-unit':
    'An enum tells the model the only values that a parameter can take. List exactly the two units that the function knows.',
  'time-not-a-clock':
    'The model reads the result as text, so give it hours and minutes that a person could read, not a timestamp or a date alone.',
  'time-fake': 'Unlike the weather, the time must be real. Read the clock on each call.',
  'time-zone-ignored': `The clock is real, but the zone has no effect on it. ${words.zoneRule}.`,
  'time-wrong':
    "Offsets change with the seasons, and some are not whole hours, so let your language's date library apply the zone. A 12-hour time needs its AM or PM, and an ISO time the zone's own offset.",
  'description-vague':
    'The description is all that the model knows about a tool. Say in a sentence what it does and when to use it; if you shortened it for the experiment, restore it.',
  'parameter-undescribed':
    'The model has to guess what an undescribed parameter wants. Give each one a description, or an enum of its values.',
  'noise-left-in':
    'The model pays for every byte of a result, again on each later turn. Take the noise out, and return only what answers the question.',
});
