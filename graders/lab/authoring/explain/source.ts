// Searches the learner's source, to word a hint or to find the line that it is about.
import { closestName } from '../../../base/show.ts';
import type { Place } from '../../../run/outcome.ts';
import { isCode } from '../../../submission/submission.ts';
import type { WithSource } from '../../case.ts';

/** These limit how much of a line, of a file and of a submission is searched with regular expressions. */
const MAX_LINE_LENGTH = 300;
const MAX_SOURCE_LINES = 2000;
export const MAX_SEARCHED_FILES = 30;

/** A file's lines, with those that are only a comment left empty. */
export const codeLines = (run: WithSource, file = run.file): string[] =>
  run
    .source(file)
    .split('\n', MAX_SOURCE_LINES)
    .map((line) => (/^\s*(\/\/|#|\/?\*)/.test(line.slice(0, MAX_LINE_LENGTH)) ? '' : line.slice(0, MAX_LINE_LENGTH)));

export const codeOf = (run: WithSource, file = run.file): string => codeLines(run, file).join('\n');

export const lineAt = (run: WithSource, where: Place | undefined): string =>
  where?.line ? (codeLines(run, where.file)[where.line - 1] ?? '') : '';

/** The first line of a file that matches. */
export function placeOf(run: WithSource, pattern: RegExp, file = run.file): Place | undefined {
  const line = codeLines(run, file).findIndex((text) => pattern.test(text)) + 1;
  return line > 0 ? { file, line } : undefined;
}

export const escapeRegExp = (text: string): string => text.replace(/[^\w ]/g, (mark) => `\\${mark}`);

export const identifiersIn = (code: string): string[] => [...new Set(code.match(/[A-Za-z_$][\w$]*/g))];

/** The code that was last assigned to `name`, directly or by destructuring, on or before the line of `where`. */
export function lastAssignedCode(run: WithSource, name: string, where: Place | undefined): string | undefined {
  const assignment = new RegExp(
    `(?:^|[^\\w.])(?:${escapeRegExp(name)}\\b[^=(]*|\\{[^}]*\\b${escapeRegExp(name)}\\b[^}]*\\}\\s*)=(?![=>])\\s*(.*)`,
  );
  return codeLines(run, where?.file)
    .slice(0, where?.line)
    .map((line) => assignment.exec(line)?.[1])
    .findLast(Boolean);
}

/** The name of a call in `expression` that gives a promise, if nothing there awaits it. */
export function unawaitedCallName(
  run: WithSource,
  expression: string | undefined,
  file = run.file,
): string | undefined {
  const [, called] = /^\(?([\w$.]+)\(/.exec(expression ?? '') ?? [];
  if (!called || expression?.includes('.then(')) return undefined;
  const escaped = escapeRegExp(called);
  const isAsync = new RegExp(`async (function |def )${escaped}\\b|\\b${escaped}\\b[^=\\n]*= async\\b`).test(
    run.files
      .filter(isCode)
      .slice(0, MAX_SEARCHED_FILES)
      .map((path) => codeOf(run, path))
      .join('\n'),
  );
  const givesPromise = !file.endsWith('.py') && /^fetch$|\.(json|text|create|chat)$/.test(called);
  return isAsync || givesPromise ? called : undefined;
}

/** What to say of a name that is used and not defined. */
export function undefinedNameHint(run: WithSource, name: string, where: Place | undefined): string {
  if (/^_{3,}$/.test(name))
    return "That is one of the handout's blanks. Replace it with code that does what the comment above it describes.";
  const file = where?.file ?? run.file;
  const declares = new RegExp(
    `^(export )?(async )?(function|const|let|var|def|class)?\\s?${escapeRegExp(name)}\\b\\s*[=(:]`,
    'm',
  );
  const isSameLanguage = (path: string): boolean => isCode(path) && path.endsWith('.py') === file.endsWith('.py');
  const declaringFile = run.files
    .filter(isSameLanguage)
    .slice(0, MAX_SEARCHED_FILES)
    .find((path) => path !== file && declares.test(codeOf(run, path)));
  const isDefinedInFile = new RegExp(
    `(function|const|let|def|for|import) ${escapeRegExp(name)}\\b|^\\s*${escapeRegExp(name)}\\s*=(?!=)`,
    'm',
  ).test(codeOf(run, file));
  if (isDefinedInFile)
    return `${name} is defined in this file, but not yet, or not where this line can see it. Define it earlier, and outside any block or function that this line is not in.`;
  if (declaringFile)
    return `${name} is in ${declaringFile}, and ${file} does not import it. Add it to the import at the top.`;
  const declared = [
    ...codeOf(run, file).matchAll(/(?:function|const|let|def|for|import|as)\s+([\w$]+)|([\w$]+)\s*[=,:)}]/g),
  ].map((match) => match[1] ?? match[2] ?? '');
  const near = closestName(
    name,
    declared.filter(({ length }) => length > 2 && Math.abs(length - name.length) < 5),
  );
  const guess = near ? ` The file does have ${near}: check the spelling.` : '';
  return `Nothing called ${name} is defined or imported at this line.${guess} If it is meant as text, it needs quotes.`;
}
