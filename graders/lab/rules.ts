// The keys and values that each thing in a lab may have.
import { ADDRESS_PATTERN } from '../endpoint/addresses.ts';
import { FAULTS } from '../endpoint/script.ts';
import { PROVIDERS } from './case.ts';
import {
  aFunction,
  among,
  anything,
  assertThat,
  flag,
  hasKey,
  integerFrom,
  listOf,
  nonEmptyText,
  numberFrom,
  type Rule,
  recordOf,
  rule,
  shape,
  text,
} from './validation.ts';

const MAX_WAIT_SECONDS = 600;
const args = rule('an object of named arguments, or a list', (value) => typeof value === 'object' && value !== null);
const calls = listOf(
  shape({ name: nonEmptyText, args: rule('given', (value) => value !== undefined) }, { rawArguments: text }),
);

export const validateTurn: Rule = (turn, name) => {
  if (Array.isArray(turn)) return calls(turn, name);
  if (hasKey(turn, 'fault')) return shape({ fault: among(FAULTS) })(turn, name);
  if (hasKey(turn, 'status'))
    return shape({ status: integerFrom(400, 599) }, { retryAfterSeconds: numberFrom(0, MAX_WAIT_SECONDS) })(turn, name);
  assertThat(typeof turn !== 'string', `${name} is text. Write it as { text: … }`);
  shape({}, { text, thinking: text, calls })(turn, name);
};

const script = shape(
  {},
  {
    tools: listOf(nonEmptyText),
    turns: listOf(validateTurn),
    answer: text,
    remarks: listOf(text),
    isEndless: flag,
    obeysFormat: flag,
  },
);
const model: Rule = (value, name) => (typeof value === 'function' ? undefined : script(value, name));
const address = rule('a host and port, such as localhost:11434', (key) => ADDRESS_PATTERN.test(String(key)));
const relativePath = rule(
  'a path inside the folder',
  (key) => !/^([/\\]|\w:)|(^|[/\\])\.\.([/\\]|$)/.test(String(key)),
);
const worldFile: Rule = (file, name) =>
  typeof file === 'string'
    ? undefined
    : shape(hasKey(file, 'linkTo') ? { linkTo: text } : { executable: text })(file, name);

const COMMON_KEYS = { expected: anything, input: text };
const RUN_KEYS = {
  ...COMMON_KEYS,
  model,
  servers: recordOf((value, name) => (value === 'down' ? undefined : model(value, name)), address),
  spy: listOf(shape({ part: nonEmptyText }, { append: shape({ key: text, text }) })),
  world: shape({}, { files: recordOf(worldFile, relativePath), clockBehindMs: numberFrom(0, Number.MAX_SAFE_INTEGER) }),
  mostRequests: integerFrom(1, 10_000),
  maxWaitSeconds: numberFrom(1, MAX_WAIT_SECONDS),
};
const live = shape(
  {},
  { needsSandbox: flag, laterMaxTokens: integerFrom(1, 100_000), fittedTo: shape({ case: anything, fit: aFunction }) },
);

const CASE_RULES: Record<string, Rule> = {
  read: shape({ read: nonEmptyText }, COMMON_KEYS),
  call: shape(
    { call: nonEmptyText, args },
    { ...RUN_KEYS, key: text, method: nonEmptyText, constructorArgs: args, earlierArgs: args },
  ),
  converse: shape(
    { converse: nonEmptyText, question: nonEmptyText, model },
    { ...RUN_KEYS, provider: among(PROVIDERS), inEachConversation: flag, live },
  ),
  test: shape({ test: nonEmptyText, files: recordOf(text, relativePath) }, RUN_KEYS),
};

const validateCase: Rule = (testCase, name) => {
  const [, caseRule] = Object.entries(CASE_RULES).find(([kind]) => hasKey(testCase, kind)) ?? [];
  assertThat(caseRule, `${name} has none of the keys read, call, converse and test`);
  caseRule(testCase, name);
  assertThat(
    !hasKey(testCase, 'constructorArgs') || hasKey(testCase, 'method'),
    `${name} has constructorArgs, and no method`,
  );
};

export const validateCases = recordOf((value, name) =>
  (Array.isArray(value) ? listOf(validateCase) : validateCase)(value, name),
);

const part = shape(
  { file: nonEmptyText },
  { symbol: nonEmptyText, mayHaveAnyName: flag, orAnyScriptUsing: nonEmptyText },
);

export const validateLab = shape(
  {
    id: nonEmptyText,
    title: nonEmptyText,
    languages: recordOf(
      shape({ parts: recordOf(part), starter: aFunction, handout: aFunction }, { packages: listOf(nonEmptyText) }),
    ),
    checks: listOf(anything),
  },
  {
    programs: listOf(nonEmptyText),
    stepPatterns: recordOf(rule('a regular expression', (value) => value instanceof RegExp)),
    defaultCalls: aFunction,
    sections: listOf(aFunction),
    experiments: recordOf(aFunction),
    ask: shape({ cases: validateCases, improvise: aFunction }),
    toolCall: aFunction,
  },
);

const run = rule('the run that shows it', (value) => hasKey(value, 'outcome'));
const VERDICT_RULES: Record<string, Rule> = {
  passed: shape({ status: anything }, { message: text }),
  skipped: shape({ status: anything, message: text }),
  'not-begun': shape({ status: anything, what: text, run }),
  failed: shape(
    { status: anything, mistake: nonEmptyText, message: text, expected: text, seen: text, run },
    {
      hint: text,
      input: text,
      where: anything,
      step: among([1, 2, 3, 4]),
      share: numberFrom(0, 1),
      sharedCause: text,
      explain: aFunction,
    },
  ),
};

/** `name` names the judge that returned it. */
export const validateVerdict: Rule = (verdict, name) => {
  const verdictRule = VERDICT_RULES[String((verdict as { status?: unknown }).status)];
  assertThat(verdictRule, `${name} must return a finding, partial(…), passed(), skipped(…) or nothing`);
  assertThat(
    !hasKey(verdict, 'points'),
    `${name} cannot give points. For a part of them, return partial(share, finding)`,
  );
  verdictRule(verdict, `${name}: verdict`);
};
