// The start of step 3: the tool that the model named is found in the registry, and run with the model's arguments.
import { isDeepStrictEqual } from 'node:util';
import {
  anyOf,
  asObject,
  asText,
  codeOf,
  type Diagnosis,
  type Explanation,
  type FindingDetails,
  type Json,
  mistake,
  parseJson,
  placeOf,
  type SpiedCall,
  show,
  stoppedIn,
  type WithSource,
} from 'toolgrade/authoring';
import {
  argumentsReadLine,
  callNotNoticed,
  firstLineOf,
  forEachCall,
  hasArguments,
  isObject,
  lineThatSent,
  misspeltField,
  nearestLine,
  notParsedHint,
  ollamaAcceptsThisRemark,
  repliesOf,
  resultContentLine,
  sendsArgumentsAsText,
  showCall,
  type TripWithCall,
} from 'toolgrade/diagnoses';
import { type ToolRoundTrip, toolRunsForCall } from '../reading/trips.ts';

/** The line that gives the result its value. */
const resultLine = firstLineOf<ToolCallTrip>(nearestLine(/\b(result|output)\b[^=(]*=(?![=>])/i), resultContentLine);

type ToolCallTrip = TripWithCall<ToolRoundTrip>;
/** A call of the model's, and a run of a tool that does not match it. */
type MismatchedCall = ToolCallTrip & { ran: SpiedCall };

const expectedRegistryCallText = ({ call }: ToolCallTrip): string =>
  `the registry's entry is called as ${showCall(call)}`;

/**
 * Builds the details of a tool run that does not match the model's call. They point at the line that called the
 * dispatcher or, if the dispatcher was given the right arguments, at the line that called the tool.
 */
const toolRunDetails = (trip: MismatchedCall, message: string): FindingDetails => ({
  message,
  expected: expectedRegistryCallText(trip),
  seen: showCall(trip.ran),
  where: trip.dispatches.some(({ args }) => hasArguments(Object.values(asObject(args))[1], trip.call.args))
    ? trip.ran.frames[0]
    : (trip.ran.frames.find(({ file }) => file === trip.file) ?? trip.ran.frames[0]),
});

const toolNameIgnored = mistake<MismatchedCall>({
  code: 'name-ignored',
  step: 3,
  detect: (trip) =>
    trip.ran.name !== trip.call.name &&
    toolRunDetails(trip, `The model asked for ${trip.call.name}, and ${trip.ran.name} ran.`),
  hint: (trip) =>
    placeOf(trip, /\bif \([\w.]*name = /)
      ? 'A condition of yours has a single =, which sets the name and is always true. To compare, use ===.'
      : 'With two tools, the name in the call decides which one runs. Look the function up by that name.',
});

const isUnparsedJsonText = (args: Json): boolean =>
  [args, ...Object.values(asObject(args))].some((value) => isObject(parseJson(asText(value))));

const neverParsesArguments = (trip: WithSource<ToolCallTrip>): boolean =>
  sendsArgumentsAsText(trip.opening?.request) &&
  !/JSON\.parse|loads\(/.test(trip.files.map((file) => codeOf(trip, file)).join());

const argumentsNotParsed = mistake<MismatchedCall>({
  code: 'arguments-not-parsed',
  line: argumentsReadLine,
  step: 3,
  detect(trip) {
    if (
      Object.values({ ...asObject(trip.ran.args), whole: trip.ran.args }).some(
        (value) => typeof parseJson(asText(value)) === 'string',
      )
    ) {
      const hint = `The arguments are already a string of JSON, and ${trip.words.stringify} wraps that in more quotes. ${trip.words.parse} goes the other way.`;
      return { ...toolRunDetails(trip, 'The arguments were turned into JSON, and not out of it.'), hint };
    }
    return isUnparsedJsonText(trip.ran.args) && toolRunDetails(trip, 'The tool was given its arguments as one string.');
  },
  hint: notParsedHint,
});

const positionalArguments = mistake<MismatchedCall>({
  code: 'positional-arguments',
  step: 3,
  detect: (trip) =>
    trip.ran.args !== null &&
    (!isObject(trip.ran.args) || Object.values(trip.ran.args).some(isObject)) &&
    toolRunDetails(trip, 'The tool was not given its arguments by name.'),
  hint: ({ words }) =>
    `${words.argumentsRule}. Give it what the model sent: not taken apart, and not wrapped in anything more.`,
});

const argumentsIgnored = mistake<MismatchedCall>({
  code: 'arguments-ignored',
  line: nearestLine(/\barg(ument)?s\b[^=(]*=(?![=>])/),
  step: 3,
  detect: (trip) => toolRunDetails(trip, "The tool ran, but not with the model's arguments."),
  explain(trip) {
    const areAllEmpty = isObject(trip.ran.args) && Object.values(trip.ran.args).every((value) => value === null);
    if (!areAllEmpty || !neverParsesArguments(trip)) return misspeltField(trip, 'arguments', 'input');
    const message = 'Fields were read from the arguments while they were still a string.';
    return { mistake: 'arguments-not-parsed', message, hint: notParsedHint(trip) };
  },
  hint({ call, ran }) {
    const given = Object.keys(asObject(ran.args));
    if (given.length > 0 && given.every((name) => asObject(ran.args)[name] === name))
      return "The tool got the arguments' names in place of their values. One * spreads a dict's keys; two pass its items by name.";
    if (isDeepStrictEqual(Object.values(asObject(ran.args)), Object.values(asObject(call.args))))
      return 'The values were passed in the order in which the model wrote them, and a model may write its arguments in any order. Pass them by name.';
    const dropped = given.length > 0 && Object.keys(asObject(call.args)).find((name) => !given.includes(name));
    return `${dropped ? `The model sent ${dropped} too, and the tool never got it.` : 'The model chooses the arguments, and they need not be the ones in the question.'} Pass on all that it sent.`;
  },
});

/** The details of a result that was sent to the model although the registry was not used. */
function sentResultDetails(trip: ToolCallTrip, message: string): FindingDetails {
  const sent = trip.turns.findLast(({ role }) => role !== 'assistant');
  return {
    message,
    expected: expectedRegistryCallText(trip),
    seen: `no entry of the registry ran; the model was sent ${show(sent?.text || sent?.sent)}`,
    where: lineThatSent(trip, trip.next),
  };
}

const lastMessageText = ({ turns }: ToolCallTrip): string =>
  turns.findLast(({ role }) => role !== 'assistant')?.text ?? '';

/** The explanation for a program that sent the tool's function itself to the model, in place of its result. */
function functionNotCalled(trip: WithSource<ToolCallTrip>): Partial<Explanation> | undefined {
  const where = placeOf(trip, /REGISTRY(\[.*\]|\.get\(.*\))\s*;?\s*$/);
  if (!where || !/^$|<function |^(async )?function|=>/.test(lastMessageText(trip))) return undefined;
  return {
    mistake: 'tool-not-called',
    message: 'The function was looked up, and never called.',
    hint: 'Looking a name up in REGISTRY gives the function, not its result. It runs when round brackets follow it, with the arguments inside.',
    where,
  };
}

const callRejected = mistake<ToolCallTrip>({
  code: 'call-rejected',
  line: argumentsReadLine,
  step: 3,
  detect: (trip) =>
    /unknown|error|required|invalid|missing|must/i.test(lastMessageText(trip)) &&
    sentResultDetails(trip, 'A valid call was answered with an error, and no tool ran.'),
  explain: (trip) => functionNotCalled(trip) ?? misspeltField(trip, 'arguments'),
  hint: (trip) =>
    neverParsesArguments(trip)
      ? notParsedHint(trip)
      : `The call was a good one, so the fault is in the code between it and the registry. Your own error says where: check the name that you look up, and the arguments that you pass.`,
});

/** Whether every call was answered with its own result. A hard-coded result can fit one conversation, but not all. */
export const sendsRealResults = (trips: ToolRoundTrip[]): boolean =>
  trips.every((trip) => trip.requested.every((call) => trip.turns.some(({ text }) => trip.carries(call, text))));

const registryBypassed = (ordinary: ToolRoundTrip[]): Diagnosis<ToolCallTrip> =>
  mistake({
    code: 'registry-bypassed',
    line: resultLine,
    step: 3,
    detect: (trip) =>
      sendsRealResults([...ordinary, trip]) &&
      sentResultDetails(trip, 'The function ran, but not through the registry.'),
    hint: "Look the function up in REGISTRY by the name in the model's call. The registry is the list of what the model may run, and a new tool then needs no new branch.",
  });

const cannedResult = mistake<ToolCallTrip>({
  code: 'canned-result',
  line: resultLine,
  step: 3,
  detect: (trip) => sentResultDetails(trip, 'A result went back that did not come from the registry.'),
  explain: functionNotCalled,
  hint: (trip) =>
    `The model only asks: it is your code that must look the function up in REGISTRY by the name in the call, and run it with the model's arguments.${ollamaAcceptsThisRemark(trip, 'the model is then answered with something that it did not ask for')}`,
});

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
    if (ran) return anyOf(toolNameIgnored, argumentsNotParsed, positionalArguments, argumentsIgnored)({ ...trip, ran });
    if (!trip.next || trip.turns.every(({ role }) => role === 'assistant'))
      return stoppedIn(trip, expectedRegistryCallText(trip)) ?? callNotNoticed({ ...trip, next: undefined });
    return anyOf(callRejected, registryBypassed(ordinary), cannedResult)(trip);
  });

export const dispatcherBypassed = mistake<ToolRoundTrip>({
  code: 'dispatcher-bypassed',
  step: 3,
  detect(trip) {
    const { symbol } = trip.part('dispatcher');
    const runs = trip.toolRuns.filter(({ after }) => after > 0);
    const outside = runs.find(
      ({ within, frames }) => !within.includes(symbol) && !frames.some(({ name }) => name === symbol),
    );
    return (
      (runs.length === 0 || outside !== undefined) && {
        message: `${trip.file} does not reach the registry through ${symbol}.`,
        expected: `the registry's entry is called from inside ${symbol}`,
        seen: outside ? 'it was called from elsewhere' : 'no entry of the registry ran',
        where: outside?.frames[0],
      }
    );
  },
  hint: (trip) =>
    `Only the envelopes differ between providers. Have each round-trip take the name and the arguments out of its own, and hand them to ${trip.part('dispatcher').symbol}, which alone uses the registry.`,
});
