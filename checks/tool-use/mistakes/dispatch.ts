// The start of step 3: the tool that the model named is found in the learner's registry of tools, and run with the
// model's arguments. A trip is a recorded round-trip, and a tool run's `after` counts the requests before it.
import { isDeepStrictEqual } from 'node:util';
import {
  asObject,
  asText,
  codeOf,
  type Diagnosis,
  type Explanation,
  type Json,
  parseJson,
  type SpiedCall,
  show,
  stoppedIn,
  type WithSource,
} from 'toolgrade/authoring';
import {
  callNotNoticed,
  clip,
  forEachCall,
  functionOf,
  functionThatSent,
  hasArguments,
  isObject,
  misspeltFieldHint,
  mistakeOfRow,
  mistakeTable,
  notParsedHint,
  ollamaAccepts,
  repliesOf,
  sendsArgumentsAsText,
  showCall,
  type TripWithCall,
} from 'toolgrade/diagnoses';
import { type ToolRoundTrip, toolRunsForCall } from '../reading/trips.ts';
import { ERROR_WORDS } from './payload.ts';
import { atStepThreeMarker } from './starter.ts';

type ToolCallTrip = TripWithCall<ToolRoundTrip>;
/** A call of the model's, and a run of a tool that does not match it. */
type MismatchedCall = ToolCallTrip & { ran: SpiedCall };

const expectedRegistryCallText = ({ call }: ToolCallTrip): string =>
  `the registry's entry is called as ${showCall(call)}`;

/** What a tool was given, and each of its fields, read as JSON. */
const parsedArguments = ({ args }: SpiedCall): (Json | undefined)[] =>
  [args, ...Object.values(asObject(args))].map((value) => parseJson(asText(value)));

const neverParsesArguments = (trip: WithSource<ToolCallTrip>): boolean =>
  sendsArgumentsAsText(trip.opening?.request) &&
  !/JSON\.parse|loads\(/.test(trip.files.map((file) => codeOf(trip, file)).join());

const ranWrongly = mistakeTable<MismatchedCall>(
  {
    step: 3,
    expected: expectedRegistryCallText,
    seen: ({ ran }) => showCall(ran),
    // The dispatcher takes a name and arguments. If those were right, the function that called the tool is at fault.
    where: ({ dispatches, call, ran: { frames }, file }) =>
      dispatches.some(({ args }) => hasArguments(Object.values(asObject(args))[1], call.args))
        ? functionOf(frames[0])
        : functionOf(frames.find((frame) => frame.file === file) ?? frames[0]),
  },
  [
    {
      code: 'name-ignored',
      when: ({ ran, call }) => ran.name !== call.name,
      message: ({ ran, call }) => `The model asked for ${call.name}, and ${ran.name} ran.`,
      hint: (trip) =>
        /\bif \([\w.]*name = /.test(codeOf(trip))
          ? 'A condition of yours has a single =, which sets the name and is always true. To compare, use ===.'
          : 'With two tools, the name in the call decides which one runs. Look the function up by that name.',
    },
    {
      code: 'arguments-not-parsed',
      when: ({ ran }) => parsedArguments(ran).some((value) => typeof value === 'string'),
      message: 'The arguments were turned into JSON, and not out of it.',
      hint: ({ words }) =>
        `The arguments are already a string of JSON, and ${words.stringify} wraps that in more quotes. ${words.parse} goes the other way.`,
    },
    {
      code: 'arguments-not-parsed',
      when: ({ ran }) => parsedArguments(ran).some(isObject),
      message: 'The tool was given its arguments as one string.',
      hint: notParsedHint,
    },
    {
      code: 'positional-arguments',
      when: ({ ran: { args } }) => args !== null && (!isObject(args) || Object.values(args).some(isObject)),
      message: 'The tool was not given its arguments by name.',
      hint: ({ words }) =>
        `${words.argumentsRule}. Give it what the model sent: not taken apart, and not wrapped in anything more.`,
    },
    {
      code: 'arguments-ignored',
      message: "The tool ran, but not with the model's arguments.",
      explain(trip) {
        const areAllEmpty = isObject(trip.ran.args) && Object.values(trip.ran.args).every((value) => value === null);
        if (!areAllEmpty || !neverParsesArguments(trip)) return { hint: misspeltFieldHint(trip, 'arguments', 'input') };
        const message = 'Fields were read from the arguments while they were still a string.';
        return { mistake: 'arguments-not-parsed', message, hint: notParsedHint(trip) };
      },
      hint({ call, ran }) {
        const [sent, given] = [asObject(call.args), asObject(ran.args)];
        const names = Object.keys(given);
        if (names.length > 0 && names.every((name) => given[name] === name))
          return "The tool got the arguments' names in place of their values. One * spreads a dict's keys; two pass its items by name.";
        if (isDeepStrictEqual(Object.values(given), Object.values(sent)))
          return 'The values were passed in the order in which the model wrote them, and a model may write its arguments in any order. Pass them by name.';
        const [changed = ''] = Object.keys({ ...sent, ...given }).filter((name) => given[name] !== sent[name]);
        return changed in given
          ? `The model sent ${changed in sent ? show(sent[changed]) : 'nothing'} for ${changed}, and the tool got ${show(given[changed])}. The model chooses the arguments, whatever the question says, so let nothing of yours replace them.`
          : `The model sent ${changed} too, and the tool never got it. Pass on all that it sent.`;
      },
    },
  ],
);

const lastMessage = ({ turns }: ToolCallTrip) => turns.findLast(({ role }) => role !== 'assistant');
const lastMessageText = (trip: ToolCallTrip): string => lastMessage(trip)?.text ?? '';

/** The explanation for a program that sent the tool's function itself to the model, in place of its result. */
const functionNotCalled = (trip: WithSource<ToolCallTrip>): Partial<Explanation> | undefined =>
  /REGISTRY(\[.*\]|\.get\(.*\))\s*;?\s*$/m.test(codeOf(trip)) &&
  /^$|<function |^(async )?function|=>/.test(lastMessageText(trip))
    ? {
        mistake: 'tool-not-called',
        message: 'The function was looked up, and never called.',
        hint: 'Looking a name up in REGISTRY gives the function, not its result. It runs when round brackets follow it, with the arguments inside.',
      }
    : undefined;

/** Whether every call was answered with its own result. A hard-coded result can fit one conversation, but not all. */
export const sendsRealResults = (trips: ToolRoundTrip[]): boolean =>
  trips.every((trip) => trip.requested.every((call) => trip.turns.some(({ text }) => trip.carries(call, text))));

const answeredWithoutRegistry = (ordinary: ToolRoundTrip[]): Diagnosis<ToolCallTrip> =>
  mistakeTable<ToolCallTrip>(
    {
      step: 3,
      expected: expectedRegistryCallText,
      seen: (trip) =>
        `no entry of the registry ran; the model was sent ${show(lastMessageText(trip) || lastMessage(trip)?.sent)}`,
      where: (trip) => functionThatSent(trip, trip.next),
    },
    [
      {
        code: 'call-rejected',
        when: (trip) => ERROR_WORDS.test(lastMessageText(trip)),
        message: 'A valid call was answered with an error, and no tool ran.',
        explain: functionNotCalled,
        hint: (trip) =>
          `Your code sent ${clip(lastMessageText(trip), 150)} for a good call. ${
            misspeltFieldHint(trip, 'arguments') ??
            (neverParsesArguments(trip)
              ? notParsedHint(trip)
              : 'So the fault is between the call and the registry: check the name that you look up, and the arguments that you pass.')
          }`,
      },
      {
        code: 'registry-bypassed',
        when: (trip) => sendsRealResults([...ordinary, trip]),
        message: 'The function ran, but not through the registry.',
        hint: "Look the function up in REGISTRY by the name in the model's call. The registry is the list of what the model may run, and a new tool then needs no new branch.",
      },
      {
        code: 'canned-result',
        message: 'A result went back that did not come from the registry.',
        remark: ollamaAccepts('the model is then answered with something that it did not ask for'),
        explain: functionNotCalled,
        hint: "The model only asks: it is your code that must look the function up in REGISTRY by the name in the call, and run it with the model's arguments.",
      },
    ],
  );

/**
 * Finds a call that was not run through the registry with the model's arguments. `ordinary` holds the two basic weather
 * conversations, whose different results tell a real result from a hard-coded one.
 */
export const toolNotRun = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  forEachCall<ToolRoundTrip>((trip) => {
    if (toolRunsForCall(trip, trip.call).length > 0) return undefined;
    const asked = repliesOf(trip).flatMap(({ calls }) => calls);
    const unexplained = trip.toolRuns.filter(
      (run) => run.after > 0 && !asked.some((call) => toolRunsForCall(trip, call).includes(run)),
    );
    const ran = unexplained.find(({ name }) => name === trip.call.name) ?? unexplained[0];
    if (ran) return ranWrongly({ ...trip, ran });
    if (trip.next && lastMessage(trip)) return answeredWithoutRegistry(ordinary)(trip);
    return (
      stoppedIn(trip, expectedRegistryCallText(trip)) ?? atStepThreeMarker(callNotNoticed({ ...trip, next: undefined }))
    );
  });

export const dispatcherBypassed = mistakeOfRow({
  code: 'dispatcher-bypassed',
  step: 3,
  when({ part, toolRuns }: ToolRoundTrip) {
    const [{ symbol }, runs] = [part('dispatcher'), toolRuns.filter(({ after }) => after > 0)];
    const outside = runs.find((run) => !run.within.includes(symbol) && !run.frames.some(({ name }) => name === symbol));
    return (runs.length === 0 || outside !== undefined) && { symbol, outside };
  },
  message: ({ file }, { symbol }) => `${file} does not reach the registry through ${symbol}.`,
  expected: (_, { symbol }) => `the registry's entry is called from inside ${symbol}`,
  seen: (_, { outside }) => (outside ? 'it was called from elsewhere' : 'no entry of the registry ran'),
  where: (_, { outside }) => outside?.frames[0],
  hint: (trip) =>
    `Only the envelopes differ between providers. Have each round-trip take the name and the arguments out of its own, and hand them to ${trip.part('dispatcher').symbol}, which alone uses the registry.`,
});

/** Takes a direct call of the dispatcher, with the registry spied on. */
export const dispatcherSignatureWrong = mistakeOfRow({
  code: 'dispatcher-signature',
  when: ({ calls, part }) =>
    !calls.some(({ symbol, args }) => symbol === part('registry').symbol && 'city' in asObject(args)),
  message: ({ symbol }) => `${symbol} does not run a tool when it is given a name and its arguments.`,
  expected: "the registry's entry runs with those arguments",
  seen: ({ outcome }) => (outcome.kind === 'stopped' ? outcome.detail : show(outcome.value)),
  hint: ({ symbol, words }) =>
    `${symbol} takes the tool's name, and then its arguments as ${words.object}. Each round-trip takes those out of its own envelope, and parses them if it must.`,
});
