// Reads a Jupyter notebook as files: one for each `%%writefile` target, and one of the notebook's own name that lists
// its other code cells, unchanged, for the Python driver to run in IPython.
import { posix } from 'node:path';
import { asList, asObject, asText, type Json, parseJson } from '../base/json.ts';
import { MB } from '../base/limits.ts';

export const NOTEBOOK_EXTENSION = /\.ipynb$/i;
export const isNotebook = (path: string): boolean => NOTEBOOK_EXTENSION.test(path);

/** Whether a file is a notebook's list of cells. The Python code that runs one looks for the same first line. */
export const isCellList = (text: string): boolean => /^# %% cell \d+( raises-exception)?\n/.test(text);

export interface NotebookFile {
  text: string;
  notebook: string;
  /** Where each line of `text` came from: the number of its cell, counting cells of every kind, and its line there. */
  lines: { number: number; line: number }[];
}

export interface Notebook {
  /** The notebook's path. Like the keys of `files`, it is relative to `student/`. */
  path: string;
  files: Map<string, NotebookFile>;
  markdown?: string;
  /** Why the notebook could not be read, if it could not. The text follows the notebook's name in a sentence. */
  problem?: string;
}

const MAX_TEXT_LENGTH = MB;
const WRITEFILE_LINE = /^%%(?:writefile|file)[ \t]+(?<append>(?:-a|--append)[ \t]+)?(?<target>.*)/;
const SAFE_PATH = /^(?:(?:^|\/)[\p{L}\p{N}_][\p{L}\p{M}\p{N} _.()-]{0,60}){1,5}$|^\.env$/u;

/** Undefined if `notebook` is not one. A cell's text starts at its first line that is not blank, as in IPython. */
export function cellsOf(notebook: Json | undefined) {
  const { cells } = asObject(notebook);
  if (!Array.isArray(cells)) return undefined;
  return cells.map(asObject).map(({ cell_type: type, source, metadata }, index) => {
    const whole = [source].flat().map(asText).join('').replace(/\r\n?/g, '\n');
    const [blank = ''] = /^\s*\n/.exec(whole) ?? [];
    const mayRaise = asList(asObject(metadata).tags).includes('raises-exception');
    return { type, number: index + 1, text: whole.slice(blank.length), line: blank.split('\n').length, mayRaise };
  });
}

export function readNotebook(path: string, json: string): Notebook {
  const cells = cellsOf(parseJson(json));
  const files = new Map<string, NotebookFile>();
  if (!cells) return { path, files, problem: 'is damaged, or is not a Jupyter notebook' };
  const code = cells.filter(({ type, text }) => type === 'code' && text.trim());
  if (code.reduce((sum, { text }) => sum + text.length, 0) > MAX_TEXT_LENGTH)
    return { path, files, problem: `has more than ${MAX_TEXT_LENGTH / MB} MB of code` };

  const folder = path.startsWith('../') ? '' : posix.dirname(path);
  const cellList: NotebookFile = { text: '', notebook: path, lines: [] };
  for (const { number, text, line, mayRaise } of code) {
    const { append, target } = WRITEFILE_LINE.exec(text)?.groups ?? {};
    if (target === undefined) {
      addCell(cellList, `# %% cell ${number}${mayRaise ? ' raises-exception' : ''}\n${text}`, number, line - 1);
      continue;
    }
    // `/content/` is Colab's working folder, and a notebook beside `student/` writes into that folder.
    const written = target.trim().replace(/^(["'])(.*)\1$/, '$2');
    const name = posix.join(folder, written.replaceAll('\\', '/').replace(/^(\/content\/|\.\/)?(student\/)?/, ''));
    const file = (append && files.get(name)) || { text: '', notebook: path, lines: [] };
    addCell(file, text.replace(/^.*\n?/, ''), number, line + 1);
    if (SAFE_PATH.test(name)) files.set(name, file);
  }
  // Colab calls a learner's copy of a shared notebook "Copy of …".
  const stem = posix.join(folder, posix.basename(path).replace(/^(Copy[ _]of[ _])+|\.ipynb$/gi, ''));
  if (cellList.text) files.set(files.has(`${stem}.py`) ? `${stem}_notebook.py` : `${stem}.py`, cellList);
  const markdown = cells.flatMap(({ type, text }) => (type === 'markdown' ? text : [])).join('\n\n');
  // A pasted image is stored in the text, and may be far longer than the limit.
  return { path, files, markdown: markdown.replace(/;base64,[\w+/=]+/g, '').slice(0, MAX_TEXT_LENGTH) };
}

function addCell(file: NotebookFile, text: string, number: number, firstLine: number): void {
  for (const [index, line] of text.replace(/\n$/, '').split('\n').entries()) {
    file.text += `${line}\n`;
    file.lines.push({ number, line: Math.max(1, firstLine + index) });
  }
}
