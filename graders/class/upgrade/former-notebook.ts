// Release 0.3.0 identified a notebook by a hash of the Python that it made of the cells. This repeats that conversion, so
// that a mark which was given under 0.3.0 is still known to be for the same notebook. Nothing here is ever run or graded.
import { parseJson } from '../../base/json.ts';
import { MB } from '../../base/limits.ts';
import { cellsOf } from '../../submission/notebook.ts';

const MAX_CELLS = 1000;
const KEPT_CELL_MAGIC = /^%%(writefile|file)[ \t]/;
const PYTHON_CELL_MAGIC = /^%%(time|timeit|capture|prun)\b/;
/** Each piece is a string, a comment, a bracket, a line's end, or a run of other code. */
const PYTHON_TOKEN_PATTERN =
  /"""(?:\\.|[^\\])*?(?:"""|$)|'''(?:\\.|[^\\])*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|#[^\n]*|\\\n|[^"'#\\\n()[\]{}]+|./sy;
/** A magic or a shell command, perhaps assigned to a name, or a request for help such as `len?`. */
const IPYTHON_LINE =
  /(?<indent>[ \t]*)(?:(?<assignment>\w+[ \t]*=[ \t]*)?[%!](?:\\\n|[^\n])*|[\w.]+\?{1,2}[ \t]*(?=\n|$))/y;

/** Rewrites a notebook so that it is read today as that release read it. */
export function formerNotebook(json: string): string {
  const all = cellsOf(parseJson(json)) ?? [];
  const codeLength = all.reduce((sum, { type, text }) => sum + (type === 'code' ? text.length : 0), 0);
  if (all.length > MAX_CELLS || codeLength > MB) return '';
  const cells = all.map(({ type, text }) => {
    if (type !== 'code') return {};
    if (KEPT_CELL_MAGIC.test(text)) return { cell_type: type, source: text };
    const isPython = !text.startsWith('%%') || PYTHON_CELL_MAGIC.test(text);
    return { cell_type: type, source: isPython ? withoutIPythonLines(text) : '' };
  });
  return JSON.stringify({ cells });
}

function translateIPythonLine({ 0: line, groups: { indent, assignment = '' } = {} }: RegExpExecArray): string {
  const command = line.trim().slice(assignment.length);
  const [, timed] = /^%time[ \t]+(.+)/s.exec(command) ?? [];
  const [, name, value] = /^%env[ \t]+(\w+)[= ](.*)/.exec(command) ?? [];
  if (timed) return `${indent}${assignment}${timed}`;
  if (name) return `${indent}__import__("os").environ["${name}"] = ${JSON.stringify(value)}`;
  return `${indent}${assignment ? `${assignment}[]` : 'pass'}`;
}

/**
 * Replaces each statement that only IPython understands. A line that starts with `%` or `!=`
 * inside brackets or a string is Python, and is kept.
 */
function withoutIPythonLines(code: string): string {
  const pieces: string[] = [];
  let [position, depth] = [0, 0];
  const matchHere = (pattern: RegExp): RegExpExecArray | null =>
    Object.assign(pattern, { lastIndex: position }).exec(code);
  while (position < code.length) {
    const isStatementStart = depth <= 0 && (position === 0 || pieces.at(-1) === '\n');
    const magic = isStatementStart ? matchHere(IPYTHON_LINE) : null;
    const [piece = ''] = magic ?? matchHere(PYTHON_TOKEN_PATTERN) ?? [code.slice(position)];
    pieces.push(magic ? translateIPythonLine(magic) : piece);
    if (/^[([{]$/.test(piece)) depth++;
    else if (/^[)\]}]$/.test(piece)) depth--;
    position += piece.length;
  }
  return pieces.join('');
}
