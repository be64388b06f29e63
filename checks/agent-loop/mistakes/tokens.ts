// Each reply's input and output token counts must be somewhere in what the agent printed, or wrote to a file outside
// the folder that its tools work in (the jail). Any wording will do.
import { repliesOf, replyFieldPaths } from 'toolgrade/diagnoses';
import { type LoopStep, totalInputTokens } from '../steps.ts';
import { JAIL_FOLDER } from '../world.ts';
import { row } from './row.ts';

/** "1,234" may be one number or two, so it counts as both. */
function loggedNumbers({ output, changed }: LoopStep): Set<number> {
  const logs = changed.filter(({ path }) => !path.startsWith(`${JAIL_FOLDER}/`)).map(({ text }) => text);
  const text = [output, ...logs].join('\n');
  const grouped = (text.match(/\b\d{1,3}(?:[,_]\d{3})+\b/g) ?? []).map((number) => number.replace(/\D/g, ''));
  return new Set([...(text.match(/\d+/g) ?? []), ...grouped].map(Number));
}

const TOKEN_FIELD = /\b((prompt|completion|input|output)_tokens|(prompt_)?eval_count)\b/;

export const tokensNotLogged = row({
  code: 'tokens-not-logged',
  when(step) {
    const numbers = loggedNumbers(step);
    return repliesOf(step)
      .map((reply, index) => ({ ...reply, number: index + 1, hasInput: numbers.has(reply.inputTokens) }))
      .find(({ hasInput, outputTokens }) => !hasInput || !numbers.has(outputTokens));
  },
  message: (_, { number }) => `The token counts of reply ${number} were not logged.`,
  expected: (_, { inputTokens, outputTokens }) => `${inputTokens} in and ${outputTokens} out`,
  seen: (_, { hasInput, inputTokens }) =>
    hasInput ? 'the input count, and not the output count' : `no ${inputTokens} in what was printed or traced`,
  hint(step) {
    const { wire = 'openai', stream } = step.opening?.request ?? {};
    const lead = loggedNumbers(step).has(totalInputTokens(step))
      ? 'The total is there, but it hides how each step costs more than the last. '
      : '';
    const isStreamWithoutUsage = stream && wire === 'openai' && !step.opening?.request.body.stream_options;
    const paths = [...replyFieldPaths(step)].flatMap(([name, path]) => (TOKEN_FIELD.test(name) ? path : []));
    const where = isStreamWithoutUsage
      ? 'A stream has them only if the request asks, with include_usage in stream_options'
      : `They are in ${paths.join(' and ')}`;
    return `${lead}Log both of the server's own counts for every reply as it comes, the last one too. ${where}.`;
  },
});
