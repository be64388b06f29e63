// The keys and values that each thing in a lab may have, so that an author's slip never becomes a wrong score. A
// message here completes the sentence "… must be", and `chosenBy` picks a schema by looking at the value.
import * as z from 'zod';
import { LIMITS } from '../base/limits.ts';
import { assertThat, chosenBy, integerFrom, numberFrom, SOME_TEXT, validate } from '../base/validate.ts';
import { ADDRESS_PATTERN } from '../model/addresses.ts';
import { FAULTS } from '../model/script.ts';
import { SIGNALS } from '../run/steps.ts';
import { PROVIDERS } from './case.ts';
import { type Check, casesOf, TIERS } from './check.ts';
import { withEveryChoice } from './draws.ts';

const MAX_WAIT_SECONDS = 600;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const hasKey = (value: unknown, key: string): boolean => isObject(value) && key in value;

/** An object with all of the `required` keys, any of the `optional` ones, and no others. */
const objectWith = (required: z.ZodRawShape, optional: z.ZodRawShape = {}) =>
  z.strictObject({ ...z.object(optional).partial().shape, ...required });

const ANY = z.unknown();
const FUNCTION = z.custom((value) => typeof value === 'function', 'a function');
const NAMES = z.array(SOME_TEXT);
const ARGUMENTS = z.custom(isObject, 'an object of named arguments, or a list');
const ADDRESS = z.string().regex(ADDRESS_PATTERN, 'a host and port, such as localhost:11434');
const RELATIVE_PATH = z
  .string()
  .refine((path) => !/^([/\\]|\w:)|(^|[/\\])\.\.([/\\]|$)/.test(path), 'a path inside the folder');

const CALLS = z.array(
  objectWith({ name: SOME_TEXT, args: z.custom((args) => args !== undefined, 'given') }, { rawArguments: z.string() }),
);
const FAULT_TURN = objectWith({ fault: z.enum(FAULTS) });
const STATUS_TURN = objectWith(
  { status: integerFrom(400, 599) },
  { retryAfterSeconds: numberFrom(0, MAX_WAIT_SECONDS) },
);
const REPLY_TURN = objectWith({}, { text: z.string(), thinking: z.string(), calls: CALLS });

export const TURN = chosenBy((turn) => {
  if (typeof turn === 'string') return z.never('written as { text: … }');
  if (Array.isArray(turn)) return CALLS;
  if (hasKey(turn, 'fault')) return FAULT_TURN;
  return hasKey(turn, 'status') ? STATUS_TURN : REPLY_TURN;
});

const SCRIPT = objectWith(
  {},
  {
    tools: NAMES,
    turns: z.array(TURN),
    answer: z.string(),
    remarks: z.array(z.string()),
    splitsText: z.boolean(),
    isEndless: z.boolean(),
    obeysFormat: z.boolean(),
  },
);
const MODEL = chosenBy((model) => (typeof model === 'function' ? ANY : SCRIPT));
const SERVER = chosenBy((server) => (server === 'down' ? ANY : MODEL));
const WORLD_FILE = chosenBy((file) =>
  typeof file === 'string' ? ANY : objectWith({ [hasKey(file, 'linkTo') ? 'linkTo' : 'executable']: z.string() }),
);

const TEXTS = z.record(z.string(), z.string());
const WORDS = z.array(z.string());

export const SERVICE_REPLY = objectWith({}, { status: integerFrom(200, 599), headers: TEXTS, body: z.string() });

/** Picks a schema by the key that tells one kind of object from the others. */
const oneKindOf = (what: string, kinds: Record<string, z.ZodType>) =>
  chosenBy(
    (value) =>
      Object.entries(kinds).find(([kind]) => hasKey(value, kind))?.[1] ??
      z.never(`${what}, with one of the keys ${Object.keys(kinds).join(', ')}`),
  );

const STEP = oneKindOf('a step', {
  args: objectWith({ args: WORDS }, { stdin: z.string() }),
  command: objectWith({ command: WORDS.min(1, 'a program and its arguments') }, { stdin: z.string() }),
  start: objectWith({ start: WORDS }),
  http: objectWith({
    http: objectWith(
      { path: z.string().regex(/^\/\S*$/, 'a path that begins with / and has no spaces') },
      { method: SOME_TEXT, headers: TEXTS, body: z.string() },
    ),
  }),
  send: objectWith({ send: z.string() }, { expectsReply: z.boolean() }),
  signal: objectWith({ signal: z.enum(SIGNALS) }, { afterRequests: integerFrom(1, LIMITS.requestsPerRun) }),
});
const STEPS = z
  .array(STEP)
  .min(1, 'at least one step')
  .refine((steps) => {
    const firstBackgroundStep = steps.find((step) => !hasKey(step, 'args') && !hasKey(step, 'command'));
    return firstBackgroundStep == null || hasKey(firstBackgroundStep, 'start');
  }, 'a list with a start step before any http, send or signal step');

const COMMON_KEYS = { expected: ANY, input: z.string() };
const RUN_KEYS = {
  ...COMMON_KEYS,
  model: MODEL,
  servers: z.record(ADDRESS, SERVER),
  spy: z.array(objectWith({ part: SOME_TEXT }, { append: objectWith({ key: z.string(), text: z.string() }) })),
  world: objectWith(
    {},
    { files: z.record(RELATIVE_PATH, WORLD_FILE), clockBehindMs: numberFrom(0, Number.MAX_SAFE_INTEGER) },
  ),
  env: TEXTS,
  seconds: numberFrom(0, MAX_WAIT_SECONDS),
  services: z.record(ADDRESS, FUNCTION),
  mostRequests: integerFrom(1, LIMITS.requestsPerRun),
  maxWaitSeconds: numberFrom(1, MAX_WAIT_SECONDS),
};
const LIVE_OPTIONS = objectWith(
  {},
  {
    needsSandbox: z.boolean(),
    laterMaxTokens: integerFrom(1, 100_000),
    fittedTo: objectWith({ case: ANY, fit: FUNCTION }),
  },
);

const CASE = oneKindOf('a case', {
  read: objectWith({ read: SOME_TEXT }, COMMON_KEYS),
  call: objectWith(
    { call: SOME_TEXT, args: ARGUMENTS },
    {
      ...RUN_KEYS,
      key: z.string(),
      method: SOME_TEXT,
      constructorArgs: ARGUMENTS,
      earlierArgs: ARGUMENTS,
      laterArgs: z.array(ARGUMENTS),
    },
  ).refine(({ constructorArgs, method }) => !constructorArgs || method, 'given a method, as it has constructorArgs'),
  converse: objectWith(
    { converse: SOME_TEXT, question: SOME_TEXT, model: MODEL },
    {
      ...RUN_KEYS,
      provider: z.enum(PROVIDERS),
      inEachConversation: z.literal([true, false, 'together']),
      followUp: FUNCTION,
      live: LIVE_OPTIONS,
    },
  ),
  test: objectWith({ test: SOME_TEXT }, { ...RUN_KEYS, files: z.record(RELATIVE_PATH, z.string()) }),
  run: objectWith({ run: SOME_TEXT, steps: STEPS }, RUN_KEYS),
});
/** Many checks share a case, and a lab validates its checks again, so a case that was found valid is remembered. */
const validCases = new WeakSet<object>();
/** A case that leaves values to chance with `oneOf` must be valid with every choice, or some learners would get no score. */
const DECLARED_CASE = chosenBy((testCase) => {
  const invalid = validCases.has(testCase as object)
    ? []
    : withEveryChoice(testCase).filter((each) => !CASE.safeParse(each, { jitless: true }).success);
  return invalid.length > 0 ? z.preprocess(() => invalid[0], CASE) : ANY;
});
const CASES = z.record(
  z.string(),
  chosenBy((value) => (Array.isArray(value) ? z.array(DECLARED_CASE) : DECLARED_CASE)),
);

const CHECK = objectWith(
  {
    id: z.string('lower-case words with hyphens between them').regex(/^[a-z\d]+(-[a-z\d]+)*$/),
    title: SOME_TEXT,
    step: SOME_TEXT,
    tier: z.enum(TIERS),
    points: z.int('a whole number'),
    needs: NAMES,
    cases: CASES,
    judge: FUNCTION,
  },
  { waitsFor: NAMES, headline: ANY, writtenAnswers: SOME_TEXT },
);

export function validateCheck(declared: Check, context: string): void {
  validate(CHECK, declared, context);
  for (const testCase of casesOf(declared)) validCases.add(testCase);
}

const PART = objectWith(
  { file: SOME_TEXT },
  { symbol: SOME_TEXT, mayHaveAnyName: z.boolean(), orAnyScriptUsing: SOME_TEXT },
);
const LANGUAGE_BINDING = objectWith(
  { parts: z.record(z.string(), PART), starter: FUNCTION, handout: FUNCTION },
  { packages: NAMES, programs: NAMES },
);

export const LAB = objectWith(
  { id: SOME_TEXT, title: SOME_TEXT, languages: z.record(z.string(), LANGUAGE_BINDING), checks: z.array(ANY) },
  {
    programs: NAMES,
    stepPatterns: z.record(z.string(), z.instanceof(RegExp, { error: 'a regular expression' })),
    defaultCalls: FUNCTION,
    sections: z.array(FUNCTION),
    notes: FUNCTION,
    experiments: z.record(z.string(), FUNCTION),
    ask: objectWith({ cases: CASES, improvise: FUNCTION }),
    toolCall: FUNCTION,
  },
);

export const LAB_CHANGES = objectWith(
  {},
  {
    id: SOME_TEXT,
    title: SOME_TEXT,
    add: z.array(ANY),
    drop: NAMES,
    tiers: z.record(z.string(), z.enum(TIERS)),
    packages: z.record(z.string(), NAMES.optional()),
  },
);

export const SHARE = numberFrom(0, 1);
const RUN = z.custom((run) => hasKey(run, 'outcome'), 'the run that shows it');
const VERDICTS: Record<string, z.ZodType> = {
  passed: objectWith({ status: ANY }, { message: z.string() }),
  skipped: objectWith({ status: ANY, message: z.string() }),
  'not-begun': objectWith({ status: ANY, what: z.string(), run: RUN }),
  failed: objectWith(
    { status: ANY, mistake: SOME_TEXT, message: z.string(), expected: z.string(), seen: z.string(), run: RUN },
    {
      hint: z.string(),
      remark: z.string(),
      input: z.string(),
      where: ANY,
      // These are the four steps of one use of a tool, from offering it to the model's answer.
      step: z.literal([1, 2, 3, 4]),
      share: SHARE,
      sharedCause: z.string(),
      explain: FUNCTION,
    },
  ),
};

/** Throws if a check's `judge` returned an invalid verdict. `name` identifies that judge in the error message. */
export function validateVerdict(verdict: unknown, name: string): void {
  const schema = VERDICTS[String((verdict as { status?: unknown }).status)];
  assertThat(schema, `${name} must return a finding, partial(…), passed(), skipped(…) or nothing`);
  assertThat(
    !hasKey(verdict, 'points'),
    `${name} cannot give points. For a part of them, return partial(share, finding)`,
  );
  validate(schema, verdict, `The verdict of ${name}`);
}
