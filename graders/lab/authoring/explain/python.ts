// The errors that beginners meet in Python, explained from the line that ran.
import { closestName } from '../../../base/show.ts';
import type { ErrorHint, ErrorSite } from './error.ts';
import { replyFieldLocationHint } from './reply.ts';
import { codeOf, escapeRegExp, lastAssignedCode, MAX_SEARCHED_FILES, undefinedNameHint } from './source.ts';

const PYTHON_NAME_FOR_JAVASCRIPT_NAME: Record<string, string> = {
  true: 'True',
  false: 'False',
  null: 'None',
  push: 'append',
  parse: 'loads',
  stringify: 'dumps',
};
const COMMON_IMPORTS =
  /^(json|requests|os|sys|re|time|datetime|zoneinfo|ZoneInfo|subprocess|Path|httpx|anthropic|Anthropic|openai|OpenAI|ollama|load_dotenv)$/;

const NOT_SERIALIZABLE_HINTS: Record<string, string> = {
  function:
    'A function stands where data belongs. To get its result, call it, with brackets; to advertise it, send its schema.',
  set: 'Braces with no colons make a set, which JSON does not have. A list takes square brackets, and a dict has key: value pairs.',
  datetime: 'JSON has no dates. Turn the datetime into text first, with strftime or isoformat.',
  coroutine: 'An async function gives a coroutine. Await it to get its result.',
  Response: 'That is the HTTP response, not the data in it. Call its json() to get the reply.',
  type: 'A Python type stands where JSON needs a value. In a schema a type is text, such as "string".',
  ellipsis: 'The three dots are a placeholder that is still to be filled in.',
};

/** Writes the hint for a NoneType error. If it can, it names the variable and the call that returned None. */
function noneValueHint({ run, where, line }: ErrorSite): string {
  // Each variable on the line is paired with the function, if any, whose result was last assigned to it.
  const origins = [...line.matchAll(/\b([a-z_]\w*)(?=[[.:)]|$)/g)].map(([, name = '']) => [
    name,
    /^([\w.]+)\(/.exec(lastAssignedCode(run, name, where) ?? '')?.[1],
  ]);
  const [name, called] =
    origins.find(
      ([, origin]) =>
        origin && (/\.(append|extend|update)$/.test(origin) || codeOf(run, where?.file).includes(`def ${origin}(`)),
    ) ?? [];
  if (!called)
    return 'A value on this line is None. It may come from a get() that found nothing, or from a function with no return.';
  return called.includes('.')
    ? `${called} changes its list or dict in place and returns None, so assigning its result to ${name} loses the value.`
    : `A value on this line is None. ${name} comes from ${called}(…): check that every path through it ends in a return.`;
}

function keyErrorHint({ run, line, where }: ErrorSite, key: string): string {
  const subscript = `\\[["']${escapeRegExp(key)}["']\\]`;
  const isKeyLiteral = new RegExp(subscript).test(line);
  // A dict that is named in capitals is taken for one of the learner's own lookup tables.
  const [, table] = /\b([A-Z_]{3,})\[/.exec(line) ?? [];
  if (line.includes('environ'))
    return `The environment has no variable ${key}. Put it in your .env and call load_dotenv() first, or give it a default.`;
  // In `TABLE[call["key"]["name"]]` or `TABLE[name](call["key"])`, the dict that lacks the key is not the table.
  const keyOfAnotherDict = new RegExp(`["']${escapeRegExp(key)}["']\\]\\[|\\w${subscript}\\)`);
  if (table && !keyOfAnotherDict.test(line.slice(line.indexOf(table) + table.length))) {
    const quoted = line.includes(`${table}["${key}"]`) || line.includes(`${table}['${key}']`);
    if (quoted || !isKeyLiteral)
      return `${table} has no key "${key}". ${quoted ? 'In quotes it is that very text; to look up what a variable holds, leave them out.' : 'Square brackets fail on a key that is not there, so compare the spelling, or use get() with a default.'}`;
  }
  const near = closestName(
    key,
    [...codeOf(run, where?.file).matchAll(/["'](\w+)["']\s*:/g)].map(([, name = '']) => name),
  );
  const clue =
    (isKeyLiteral && replyFieldLocationHint(run, key)) ||
    (near
      ? `This file has a dict with the key "${near}".`
      : 'Square brackets fail on a key that is not there; get() gives a default.');
  return `The dict on this line has no key "${key}". ${clue}`;
}

export const PYTHON_ERRORS: ErrorHint[] = [
  [
    /^NameError: name '(true|false|null)'/,
    (_, name) => `That is JSON's spelling. Python writes ${PYTHON_NAME_FOR_JAVASCRIPT_NAME[name]}.`,
  ],
  [
    /^NameError: name '(\w+)'/,
    ({ run, where }, name) =>
      COMMON_IMPORTS.test(name)
        ? `This file uses ${name} and does not import it. Add the import at the top.`
        : undefinedNameHint(run, name, where),
  ],
  [
    /^UnboundLocalError: .*'(\w+)'/,
    (_, name) =>
      `${name} has no value yet on the path that ran. It is assigned only later in this function, or only in a branch that was not taken.`,
  ],
  [/^KeyError: '(.*)'$/, keyErrorHint],
  [
    /^ValidationError: .* for Message\s+content\s+Input should be a valid string/,
    () =>
      "A message's content is text, and the client refused this one before sending it. Turn it into a string with json.dumps.",
  ],
  [/'NoneType' object|not NoneType/, noneValueHint],
  [/'Response' object is not subscriptable|not Response/, () => NOT_SERIALIZABLE_HINTS.Response],
  [
    /'(method|function|builtin_function_or_method)' object (is not subscriptable|has no attribute)/,
    () =>
      'A function or method is used here as if it were its result. It runs only when brackets follow its name, as in json().',
  ],
  [/'coroutine' object/, () => NOT_SERIALIZABLE_HINTS.coroutine],
  [
    /'(dict|str|list)' object is not callable/,
    (_, kind) =>
      `Round brackets call a function, and this is a ${kind}. To look something up, use square brackets; and check that a table of functions holds the functions themselves.`,
  ],
  [
    /'dict' object has no attribute '(\w+)'/,
    (_, name) =>
      name === 'append'
        ? 'This is a dict, and append is for lists. The messages are a list, in square brackets.'
        : `This is a dict, so its fields are read with square brackets and quotes: ["${name}"], not a dot.`,
  ],
  [
    /'(\w+)' object is not subscriptable/,
    (_, kind) =>
      `A ${kind} is not a dict or a list, so square brackets do not work on it. An SDK's objects have attributes, which are read with a dot.`,
  ],
  [
    /list indices must be integers|'list' object has no attribute '(?:get|items)'/,
    ({ run, line }) =>
      `This is a list, and it is read as if it were a dict. Pick an item first, by its position or in a loop. ${replyFieldLocationHint(run, [...line.matchAll(/["'](\w+)["']/g)].at(-1)?.[1] ?? '') ?? ''}`.trim(),
  ],
  [/'str' object has no attribute 'read'/, () => 'json.load reads a file. For a string, it is json.loads, with an s.'],
  [
    /dump\(\) missing 1 required positional argument: 'fp'/,
    () => 'json.dump writes to a file. To get a string, it is json.dumps, with an s.',
  ],
  [
    /string indices must be|must be a mapping, not str|'str' object has no attribute '(?:get|items|keys)'/,
    () => 'This is a string, and it is used as if it were a dict. If it is JSON, json.loads turns it into one.',
  ],
  [
    /module 'datetime' has no attribute 'now'/,
    () =>
      'datetime is both a module and a class in it, and now() belongs to the class. Import the class from the module.',
  ],
  [
    /type object 'datetime.datetime' has no attribute/,
    () => 'Here datetime is already the class, since it was imported from the module. Name it once.',
  ],
  [
    /tzinfo argument must be None or of a tzinfo subclass/,
    () => "datetime.now takes a zone object, not the zone's name. zoneinfo.ZoneInfo makes one from the name.",
  ],
  [
    /No time zone found with key (.*?)['"]*$/,
    (_, zone) => `There is no zone called ${zone}. Pass on the name that the tool was given, unchanged.`,
  ],
  [
    /has no attribute '(push|parse|stringify)'/,
    (_, name) => `That is JavaScript's name. In Python it is ${PYTHON_NAME_FOR_JAVASCRIPT_NAME[name]}.`,
  ],
  [
    /'(\w+Block)' object has no attribute '(\w+)'/,
    (_, block, name) =>
      `A reply holds blocks of several types, and a ${block} has no ${name}. Check each block's type before you read it.`,
  ],
  [
    /^AttributeError: (.*) has no attribute '(\w+)'/,
    (_, owner, name) =>
      `The ${owner} on this line has nothing called ${name}. Check the spelling, and that the value is of the kind that you expect.`,
  ],
  [
    /Object of type (\w+) is not JSON serializable/,
    (_, kind) =>
      NOT_SERIALIZABLE_HINTS[kind] ??
      `JSON holds only dicts, lists, text, numbers and booleans, and this has a ${kind} in it. Turn that into a dict first.`,
  ],
  [
    /the JSON object must be str.* not (\w+)/,
    (_, kind) =>
      `json.loads reads a string, and was given a ${kind}, which needs no parsing. json.dumps goes the other way.`,
  ],
  [/^JSONDecodeError/, () => 'json.loads was given text that is not JSON. Check which value this line parses.'],
  [
    /can only concatenate|unsupported operand type/,
    () =>
      'The two sides of an operator on this line are of kinds that do not go together. Convert one, or use an f-string to put a value into text.',
  ],
  [
    /unhashable type: '(\w+)'/,
    (_, kind) =>
      `A ${kind} is used as a key, or stands inside braces of its own. Check what goes in the square brackets, and for doubled braces.`,
  ],
  [
    /append\(\) takes exactly one argument/,
    () => 'append adds one item. Call it once for each message, or use extend with a list.',
  ],
  [
    /(\w+)\(\) got an unexpected keyword argument '(\w+)'/,
    ({ run }, name, keyword) =>
      run.files.slice(0, MAX_SEARCHED_FILES).some((file) => codeOf(run, file).includes(`def ${name}(`))
        ? `${name} was given an argument called ${keyword}, and has no parameter of that name. The two must be spelt alike.`
        : `${name} belongs to a library, and takes no argument called ${keyword}. Leave it out, or look up where that library wants it.`,
  ],
  [
    /(\w+)\(\) missing \d+ required .*?: (.*)/,
    (_, name, missing) => `${name} was called without ${missing}. Pass it, or give the parameter a default.`,
  ],
  [
    /(\w+)\(\) takes .* but (\d+) (?:were|was) given/,
    (_, name, count) =>
      `${name} was given ${count} arguments by position, which is more than it takes. Compare the call with its def.`,
  ],
  [
    /^(?:MissingSchema|InvalidSchema|InvalidURL|UnsupportedProtocol)/,
    () => 'An address begins with http:// and then names the host and port. Compare yours with the handout.',
  ],
  [
    /^IndexError/,
    () => 'The list on this line has no item at that position. Positions count from 0, and a list may be empty.',
  ],
];
