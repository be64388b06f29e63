// Why a file would not load: its syntax, its imports, and the names that it lacks.
import { closestName, listInWords, show } from '../../../base/show.ts';
import type { StoppedOutcome } from '../../../run/outcome.ts';
import type { WithSource } from '../../case.ts';
import { type ErrorHint, hintForError } from './error.ts';
import { codeOf, escapeRegExp, identifiersIn, lineAt } from './source.ts';

const SYNTAX_ERROR_HINTS: ErrorHint[] = [
  [
    /"await" can only be used|'await' outside/,
    () => 'await works only inside a function that is marked async. Mark the function that this line is in.',
  ],
  [
    /already been declared|Multiple exports with the same name/,
    () =>
      "That name is declared twice in one scope. If one is the starter's, delete it; if both are yours, rename one.",
  ],
  [
    /because it is a constant/,
    () => 'A const keeps its first value. Declare it with let, or put the new value under a new name.',
  ],
  [
    /indent/i,
    () =>
      'Python reads blocks from their indentation. Line this line up with the others of its block, with spaces only.',
  ],
  [
    /invalid (non-printable )?character|Unexpected "[“”‘’]"/,
    () => 'The line has a character that is not code, such as a curly quote that came with a paste. Type it again.',
  ],
  [/expected ':'/, () => 'A line that opens a block, such as def, if or for, ends with a colon.'],
  [
    /forgot a comma|Expected "[}\])]" but found/,
    () =>
      'Something is still open at this point. Look on this line, and at the end of the one before it, for a missing comma or a bracket that is never closed.',
  ],
  [
    /never closed|Unexpected end of file|does not match|unmatched/,
    () => 'A bracket has no partner. Check the brackets of the block at or before the line named.',
  ],
  [/[Uu]nterminated/, () => 'A string begins on this line and does not end. Check its quotes.'],
  [
    /Maybe you meant '=='/,
    () => 'One = assigns, and two compare. Inside a dict, a key and its value are joined by a colon.',
  ],
];

export const syntaxHint = (run: WithSource, { detail, where }: StoppedOutcome): string =>
  hintForError(SYNTAX_ERROR_HINTS, detail, { run, where, line: lineAt(run, where) }) ??
  'The file cannot be read as a program. Look at the line named and the one before it, for a bracket, quote or comma that is missing or extra.';

const PACKAGE_ALTERNATIVES: [RegExp, string][] = [
  [/\b(axios|node-fetch|cross-fetch|got|ky|undici|superagent)\b/, 'fetch is built in, and needs no import'],
  [
    /\b(moment|moment-timezone|dayjs|luxon|date-fns)\b/,
    "a Date's toLocaleTimeString, and Intl.DateTimeFormat, take a timeZone option",
  ],
  [/'(pytz|dateutil|pendulum|arrow|tzlocal)\b/, "Python's own zoneinfo has the time zones"],
  [/'(aiohttp|httplib2)\b/, 'requests or httpx sends a request'],
  [/\b(chalk|colors|picocolors)\b|'(rich|colorama|termcolor|loguru)\b/, 'plain printing will do'],
  [/\b(uuid|nanoid)\b/, 'crypto.randomUUID() is built in'],
  [/\b(lodash|underscore)\b|'(numpy|pandas)\b/, "the language's own lists and maths will do"],
  [/\b(prompt-sync|readline-sync|inquirer)\b/, 'node:readline reads the keyboard'],
];

export function packageHint({ words }: WithSource, { detail }: StoppedOutcome): string {
  const replacement = PACKAGE_ALTERNATIVES.find(([pattern]) => pattern.test(detail))?.[1];
  return `${replacement ? `You do not need that package: ${replacement}. ` : ''}The grader installs nothing, so that every learner is graded alike. You can import ${words.packages}.`;
}

export function importHint({ files }: WithSource, { detail }: StoppedOutcome): string {
  if (detail.includes('read as a package'))
    return 'A path to a file of your own begins with ./ and anything else names a package.';
  if (/No module named '.*\.py'/.test(detail)) return 'An import names a module, which is the file without its .py.';
  const [, wanted = ''] = /([\w.-]+)['"]?(?: is not a file|$)/.exec(detail) ?? [];
  const near = closestName(wanted, files);
  return `Only the files inside student/ are graded, so check the path.${near ? ` There is a file called ${near}.` : ' Keep any helper file in that folder.'}`;
}

/** `missing.table` is set if the name was sought as a key of an exported object. `among` has the names found. */
export function exportHint(run: WithSource, { missing, detail, where }: StoppedOutcome): string {
  if (missing?.table) {
    const { table, name, among } = missing;
    if (!detail.includes('has nothing under'))
      return `${table} is ${run.words.object} whose keys are the tools' names. Each value is the function itself: its name, with no quotes and no brackets after it.`;
    const assignments = codeOf(run).match(new RegExp(`^${escapeRegExp(table)}\\b[^=[\\n]*=`, 'gm')) ?? [];
    if (assignments.length > 1)
      return `${table} is assigned more than once, and each assignment replaces all that it held. Keep one, with every tool in it.`;
    const held =
      among.length > 0 ? `${table} holds ${listInWords(among.slice(0, 8).map(show))}.` : `${table} is empty.`;
    return `${held} The model asks for ${show(name)}, the name in the schema, so the function goes under exactly that key.`;
  }
  const [, esFile, esName] = /export in "(.+)" for import "(.+)"/.exec(detail) ?? [];
  const [, pyFile, pyName] = /^(\S+\.py) does not define (\w+)/.exec(detail) ?? [];
  const [file, name] = [esFile ?? pyFile ?? where?.file ?? run.file, missing?.name ?? esName ?? pyName ?? ''];
  if (name === 'default') return `${file} has no default export. Import its names in braces.`;
  if (detail.endsWith('is not a function')) return `${name} must be a function, and it is a value of another kind.`;
  const code = codeOf(run, file);
  if (new RegExp(`export default (async )?(function )?${escapeRegExp(name)}\\b`).test(code))
    return `${name} is the file's default export, and it is imported by name. Leave out the word default.`;
  if (
    new RegExp(`(function|const|let|var|def) ${escapeRegExp(name)}\\b|^\\s+${escapeRegExp(name)}\\s*=`, 'm').test(code)
  )
    return `${file} has ${name}, where no other file can see it. ${run.words.exportRule}.`;
  const declared = identifiersIn(code.match(/^(export )?(async )?(function|const|def)? ?\w+/gm)?.join(' ') ?? '');
  const near = closestName(
    name,
    (missing?.among ?? declared).filter(({ length }) => length > 3),
  );
  return near
    ? `${file} has ${near}, and nothing called ${name}. The two must be spelt alike, capitals included.`
    : `${file} has nothing called ${name} yet. Write it there, under exactly that name.`;
}
