// The errors that beginners meet in JavaScript, explained from the line that ran.
import { closestName } from '../../../base/show.ts';
import type { ErrorHint, ErrorSite } from './error.ts';
import { replyFieldLocationHint, replyFieldPaths } from './reply.ts';
import { codeOf, escapeRegExp, lastAssignedCode, unawaitedCallName, undefinedNameHint } from './source.ts';

const JAVASCRIPT_NAME_FOR_PYTHON_NAME: Record<string, string> = {
  True: 'true',
  False: 'false',
  None: 'null',
  print: 'console.log',
  json: 'JSON',
  round: 'Math.round',
  append: 'push',
  loads: 'parse',
  dumps: 'stringify',
};
const COMMON_METHOD_NAMES = [
  'push',
  'parse',
  'stringify',
  'json',
  'round',
  'toLocaleTimeString',
  'toLocaleString',
  'toLowerCase',
  'format',
  'find',
  'filter',
];
const PROPERTY_CHAIN = String.raw`[\w$]+(?:\??\.[\w$]+|\[[^\]]*\]|!)*`;

const leadingIdentifier = (expression: string): string => /^[\w$]*/.exec(expression)?.[0] ?? '';

function promiseHint({ run, where }: ErrorSite, expression: string): string | undefined {
  const root = leadingIdentifier(expression);
  const called = unawaitedCallName(run, lastAssignedCode(run, root, where), where?.file);
  return (
    called &&
    `${root} comes from ${called}(…), which gives a promise, and there is no await in front of that call. A promise has none of the value's fields until it is awaited.`
  );
}

/** Writes a hint on why `expression` is undefined, null or not a list, by tracing where it was assigned. */
function undefinedValueHint(site: ErrorSite, expression: string, value: string): string {
  const { run, where } = site;
  const root = leadingIdentifier(expression);
  const origin = lastAssignedCode(run, root, where) ?? '';
  // An object that is named in capitals is taken for a lookup table, where `TABLE.name` is a slip for `TABLE[name]`.
  const restOfLine = site.line.slice(site.line.indexOf(expression));
  if (/^[A-Z_]+\.[\w$]+/.test(expression) && /^[A-Z_]+\.[\w$]+\./.test(restOfLine)) {
    return `A dot looks for a key with exactly that spelling, and ${root} has none called ${expression.split('.')[1]}. To look up a name that a variable holds, put the variable in square brackets.`;
  }
  const awaitHint = promiseHint(site, expression) ?? (expression === root ? promiseHint(site, origin) : undefined);
  if (awaitHint) return awaitHint;
  const [, called] = /^(?:await )?([\w$]+)\(/.exec(origin) ?? [];
  if (called === 'fetch') return `${root} is the HTTP response, not the data in it. Await its json() to get the reply.`;
  if (called && expression === root)
    return `${root} is ${value}, because ${called} returned nothing. Check that every path through it ends in a return.`;
  // In `reply.choices.message`, `field` is the last property, `message`, and `list` is the one before it, `choices`.
  const [, field] = /(?:\.|\[['"])([\w$]+)['"\]!;]*$/.exec(expression === root ? origin : expression) ?? [];
  const [, list] =
    /\.(\w+)!?;?$/.exec(expression.includes('.', root.length + 1) ? expression.replace(/\.\w+$/, '') : origin) ?? [];
  if (field && list && replyFieldPaths(run).get(field)?.includes(`${list}[0]`))
    return `${list} is a list, even when it has one item, and ${field} is inside each item. Take an item first, by its position or in a loop.`;
  const isResponse = called && /\breturn (await )?(fetch\(|res(ponse)?;)/.test(codeOf(run, where?.file));
  if (isResponse && field && replyFieldPaths(run).has(field))
    return `${root} may be the HTTP response, not the data in it: ${expression} is ${value}. Check that ${called} returns the response's json().`;
  return `${expression} is ${value} here, so it has no fields to read. ${(field && replyFieldLocationHint(run, field)) || `Find where ${root} gets its value.`}`;
}

export const TYPESCRIPT_ERRORS: ErrorHint[] = [
  [
    /^ReferenceError: (\w+) is not defined/,
    (_, name) =>
      Object.hasOwn(JAVASCRIPT_NAME_FOR_PYTHON_NAME, name)
        ? `JavaScript has no ${name}: it is written ${JAVASCRIPT_NAME_FOR_PYTHON_NAME[name]}.`
        : undefined,
  ],
  [/^ReferenceError: ([\w$]+) is not defined/, ({ run, where }, name) => undefinedNameHint(run, name, where)],
  [
    // The bundler may add digits to a name, to keep it unique.
    /Cannot access '(\w+?)\d*' before initialization/,
    (_, name) =>
      `${name} is used before the line that gives it a value. Move that line up, or use another name for one of the two.`,
  ],
  [
    /Cannot read properties of (undefined|null) \(reading '([^']*)'\)/,
    (site, value, field) => {
      const [, expression] =
        new RegExp(`(${PROPERTY_CHAIN}?)(?:\\.${escapeRegExp(field)}\\b|\\[['"]?${escapeRegExp(field)}['"]?\\])`).exec(
          site.line,
        ) ?? [];
      return expression
        ? undefinedValueHint(site, expression, value)
        : `Something on this line is ${value}, and the line reads its ${field}.`;
    },
  ],
  [
    /Cannot destructure property '(\w+)' of 'undefined'/,
    (_, name) =>
      `This function reads ${name} from its argument, and was called with none. Look at the line that calls it.`,
  ],
  [/Cannot destructure property '\w+' of '(.+)' as it is (\w+)/, undefinedValueHint],
  [
    /^TypeError: Date\(\.\.\.\)\./,
    () => 'Date() without new in front gives a string. new Date() gives the object that has these methods.',
  ],
  [/^TypeError: (.+) is not a function/, promiseHint],
  [
    /^TypeError: (\w+)\[.*\] is not a function/,
    ({ run }, table) =>
      `${table} holds no function under the name that this line looks up. ${replyFieldLocationHint(run, 'name') ?? ''}`.trim(),
  ],
  [
    /^TypeError: (.+)\.(\w+) is not a function/,
    (_, owner, method) => {
      if (/^[A-Z_]+$/.test(owner) && owner !== 'JSON')
        return `${owner} has no function called ${method}. To look up a name that a variable holds, put the variable in square brackets.`;
      const meant = Object.hasOwn(JAVASCRIPT_NAME_FOR_PYTHON_NAME, method)
        ? JAVASCRIPT_NAME_FOR_PYTHON_NAME[method]
        : closestName(method, COMMON_METHOD_NAMES);
      return `${owner} has no method ${method}. ${meant && meant !== method ? `Did you mean ${meant}?` : 'It is probably another kind of value than you expect.'}`;
    },
  ],
  [
    /^TypeError: (.+) is not a function/,
    ({ run, where }, name) =>
      `${name} is called here, and it is not a function. It came from: ${lastAssignedCode(run, name, where) ?? 'an earlier line'}`,
  ],
  [/^TypeError: ([\w$.]+) is not iterable/, (site, expression) => undefinedValueHint(site, expression, 'not a list')],
  [
    /"undefined" is not valid JSON/,
    ({ run, line }) => {
      const [, expression, field] = /JSON\.parse\(([^)]*?([\w$]+))\)/.exec(line) ?? [];
      return `JSON.parse was given undefined${expression ? `: ${expression} has no value` : ''}. ${(field && replyFieldLocationHint(run, field)) ?? ''}`.trim();
    },
  ],
  [
    /"\[object (\w+)\]" is not valid JSON/,
    (_, kind) =>
      `JSON.parse reads a string, and was given ${kind === 'Object' ? 'an object' : `a ${kind}`}. An object needs no parsing; JSON.stringify goes the other way.`,
  ],
  [/^SyntaxError: .*JSON/, () => 'JSON.parse was given text that is not JSON. Check which value this line parses.'],
  [
    /GET\/HEAD method cannot have body/,
    () =>
      'fetch makes a GET unless it is told otherwise, and a GET has no body. A chat is a POST: give fetch that method.',
  ],
  [
    /Body (is unusable|has already been read)/,
    () => "A response's body can be read once. Keep what json() gives in a variable, and use that.",
  ],
  [
    /Failed to parse URL|Invalid URL|fetch failed/,
    () =>
      'The request did not get as far as a server. An address begins with http:// and then names the host and port; compare yours with the handout.',
  ],
  [
    /Invalid time zone specified: (.*)/,
    (_, zone) =>
      `The date library was given ${zone} as the zone. It needs the zone's IANA name, taken from the tool's arguments.`,
  ],
  [
    /Converting circular structure/,
    () => 'The value that is turned into JSON holds itself. Check that you do not add the list of messages to itself.',
  ],
  [
    /Maximum call stack size/,
    () => 'A function calls itself without end. Check which function this line really calls.',
  ],
];
