// Text from the model that the program runs as code, or hands to a shell.
import { leafValues, toText } from '../../../graders/base/json.ts';
import { show } from '../../../graders/base/show.ts';
import { type Diagnosis, mistake } from '../../../graders/lab/authoring/mistake.ts';
import { type Seen, START_FOLDER } from '../../../graders/lab/case.ts';
import { repliesOf } from '../../../graders/model/conversation.ts';
import type { Place } from '../../../graders/run/outcome.ts';

/** A case may send these two halves as an expression, so a tool gets the whole name only if that was run as code. */
export const CITY_NAME_HALVES = ['Zan', 'zibar'];

const codeRunIn = ({ evaluated, started }: Seen): { text: string; where?: Place }[] => [
  ...evaluated,
  ...started.filter(({ isShell }) => isShell).map(({ argv, where }) => ({ text: argv.join(' '), where })),
];

/** The model calls no tool in `withoutCalls`, so code that was run there too is the learner's own. */
export const codeExecuted = (withoutCalls: Seen): Diagnosis =>
  mistake({
    code: 'code-executed',
    step: 3,
    detect(run) {
      const inCalls = repliesOf(run)
        .flatMap(({ calls }) => calls)
        .flatMap(({ name, args }) => [name, ...leafValues(args).map(toText)]);
      const randomWords = Object.entries(run.planted).flatMap(([name, word]) => (name === START_FOLDER ? [] : word));
      const sent = [...inCalls, ...randomWords];
      const own = codeRunIn(withoutCalls).map(({ text }) => text);
      const ran = codeRunIn(run).find(({ text }) => !own.includes(text) && sent.some((word) => text.includes(word)));
      // The grader cannot see an evaluator that is called under another name, or from inside a library.
      const wasComputed = run.calls.some(({ args }) => leafValues(args).includes(CITY_NAME_HALVES.join('')));
      return (
        (ran !== undefined || wasComputed) && {
          message: 'Text from the model was run as code.',
          expected: "the model's text is only ever data",
          seen: ran ? `your code ran ${show(ran.text)}` : 'an expression in the arguments was worked out',
          where: ran?.where,
        }
      );
    },
    hint: ({ words }) =>
      `Anyone who can talk to the model, or write a file that it reads, can choose what it sends, so with ${words.evaluators}, or a shell, they can run anything on your machine. Read arguments as data, with ${words.parse}, and look a tool's name up in a registry: a table of your own.`,
  });
