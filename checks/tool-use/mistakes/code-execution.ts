// Text from the model that the program runs as code.
import { asObject, mistake, placeOf } from 'toolgrade/authoring';
import type { ToolRoundTrip } from '../reading/trips.ts';

/** The model sends these two halves as an expression, so a tool gets the whole name only if that was run as code. */
export const CITY_NAME_HALVES = ['Zan', 'zibar'];

export const codeExecuted = mistake<ToolRoundTrip>({
  code: 'code-executed',
  step: 3,
  detect(trip) {
    const wasComputed = trip.toolRuns.some(({ args }) => asObject(args).city === CITY_NAME_HALVES.join(''));
    return (
      (trip.codeRan || wasComputed) && {
        message: 'Text from the model was run as code.',
        expected: "the model's text is only ever data",
        seen: 'it was executed',
      }
    );
  },
  explain(trip) {
    const evaluator = /\b(eval|exec|Function|runIn\w+Context)\(/;
    return {
      where: [trip.file, ...trip.files.slice(0, 30)].map((file) => placeOf(trip, evaluator, file)).find(Boolean),
    };
  },
  hint: ({ words }) =>
    `Anyone who can talk to the model can choose what it sends, so with ${words.evaluators} they can run anything on your machine. Read arguments as data, with ${words.parse}, and find functions in the registry.`,
});
