// Reads a Jupyter notebook as the Python files that it stands for: one for each `%%writefile` target, and a script of
// the notebook's own name from all the other code cells.
import { posix } from 'node:path';
import { asList, asObject, asText, parseJson } from '../base/json.ts';
import { MB } from '../base/limits.ts';

export const NOTEBOOK_EXTENSION = /\.ipynb$/i;
export const isNotebook = (path: string): boolean => NOTEBOOK_EXTENSION.test(path);

export interface NotebookFile {
  text: string;
  lineCount: number;
  /** The cells that it is made of, each with the line of `text` at which it starts. Cells of every kind are counted. */
  cells: { number: number; firstLine: number }[];
}

export interface Notebook {
  /** The notebook's path. Like the keys of `files`, it is relative to `student/`. */
  path: string;
  files: Map<string, NotebookFile>;
  /** Why the notebook could not be read, if it could not. The text follows the notebook's name in a sentence. */
  problem?: string;
}

const MAX_CELLS = 1000;
const MAX_CODE_LENGTH = MB;
const EMPTY_FILE: NotebookFile = { text: '', lineCount: 0, cells: [] };
const WRITEFILE_LINE = /^%%(?:writefile|file)[ \t]+(?<append>(?:-a|--append)[ \t]+)?(?<target>.*)/;
/** The cell magics whose cell is still Python. */
const PYTHON_CELL_MAGIC = /^%%(time|timeit|capture|prun)\b/;
const SAFE_PATH = /^(?:(?:^|\/)[\p{L}\p{N}_][\p{L}\p{M}\p{N} _.()-]{0,60}){1,5}$|^\.env$/u;
/** Each piece is a string, a comment, a bracket, a line's end, or a run of other code. */
const PYTHON_TOKEN_PATTERN =
  /"""(?:\\.|[^\\])*?(?:"""|$)|'''(?:\\.|[^\\])*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|#[^\n]*|\\\n|[^"'#\\\n()[\]{}]+|./sy;
/** A magic or a shell command, perhaps assigned to a name, or a request for help such as `len?`. */
const IPYTHON_LINE =
  /(?<indent>[ \t]*)(?:(?<assignment>\w+[ \t]*=[ \t]*)?[%!](?:\\\n|[^\n])*|[\w.]+\?{1,2}[ \t]*(?=\n|$))/y;

export function readNotebook(path: string, json: string): Notebook {
  const { cells } = asObject(parseJson(json));
  const files = new Map<string, NotebookFile>();
  if (!Array.isArray(cells)) return { path, files, problem: 'is damaged, or is not a Jupyter notebook' };
  if (cells.length > MAX_CELLS) return { path, files, problem: `has more than ${MAX_CELLS} cells` };
  const folder = path.startsWith('../') ? '' : posix.dirname(path);
  let script = EMPTY_FILE;
  let codeLength = 0;
  for (const [index, cell] of cells.map(asObject).entries()) {
    const source = [cell.source]
      .flatMap((lines) => (typeof lines === 'string' ? lines : asList(lines).map(asText)))
      .join('');
    const code = source.replace(/\r\n?/g, '\n').replace(/^\s*\n/, '');
    if (cell.cell_type !== 'code' || !code.trim()) continue;
    codeLength += code.length;
    if (codeLength > MAX_CODE_LENGTH)
      return { path, files: new Map(), problem: `has more than ${MAX_CODE_LENGTH / MB} MB of code` };
    const { append, target } = WRITEFILE_LINE.exec(code)?.groups ?? {};
    if (target !== undefined) {
      const name = resolveWritefilePath(target, folder);
      const file = (append && files.get(name)) || EMPTY_FILE;
      if (SAFE_PATH.test(name)) files.set(name, withCellAppended(file, index + 1, code.replace(/^.*\n?/, '')));
    } else if (!code.startsWith('%%') || PYTHON_CELL_MAGIC.test(code)) {
      // The Python driver uses this `# %% cell` marker to recognise a script made from a notebook, and where cells end.
      script = withCellAppended(script, index + 1, `# %% cell ${index + 1}\n${withoutIPythonLines(code)}`);
    }
  }
  // Colab calls a learner's copy of a shared notebook "Copy of …".
  const stem = posix.join(folder, posix.basename(path).replace(/^(Copy[ _]of[ _])+|\.ipynb$/gi, ''));
  if (script.text) files.set(files.has(`${stem}.py`) ? `${stem}_notebook.py` : `${stem}.py`, script);
  return { path, files };
}

/**
 * Converts a `%%writefile` target to a path in the submission. A leading `/content/` (Colab's working folder) is
 * dropped, and so is `student/`, which a notebook beside that folder writes into.
 */
const resolveWritefilePath = (target: string, folder: string): string =>
  posix.join(
    folder,
    target
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2')
      .replaceAll('\\', '/')
      .replace(/^(\/content\/|\.\/)?(student\/)?/, ''),
  );

function withCellAppended({ text, lineCount, cells }: NotebookFile, number: number, code: string): NotebookFile {
  const lines = code.replace(/\n$/, '').split('\n');
  return {
    text: `${text}${lines.join('\n')}\n`,
    lineCount: lineCount + lines.length,
    cells: [...cells, { number, firstLine: lineCount + 1 }],
  };
}

/**
 * Converts an IPython-only line to Python. `%time` and `%env` change what the program does, so they keep their effect.
 * Any other such line becomes a statement that runs nothing.
 */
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
