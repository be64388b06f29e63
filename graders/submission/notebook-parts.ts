// Finds the files of a lab that a notebook can stand in for, although it neither writes them nor has their names. A
// part is one thing that the lab asks for: a file, or a name (`symbol`) that a file must define.
import { posix } from 'node:path';
import type { LabFiles } from './lab-files.ts';
import { isCellList, type Notebook } from './notebook.ts';

const DEFINITION = /^(?:(?:async +)?def|class) +(\w+)|^(\w+) *[:=]/gm;
const IMPORT = /^\s{0,40}(?:from|import|%run) +(\w+)/gm;
/** A code fence is matched too, so that a comment inside it is not taken for a heading. */
const HEADING = /^```.*?^```|^(#{1,6}) +([^\n]*)/gms;

/** `file` is the part's file, and `name` the one to grade it under. `rank` counts the lab's names that are defined. */
export function standInsOf({ path, files, markdown = '' }: Notebook, { pythonParts: parts, starterOf }: LabFiles) {
  const [ownName = '', cells] = [...files].find(([, { text }]) => isCellList(text)) ?? [];
  const code = cells?.text ?? '';
  const defined = new Set([...code.matchAll(DEFINITION)].map(([, name, variable]) => name ?? variable));
  const imported = [...code.matchAll(IMPORT)].map(([, module]) => `${module}.py`);
  const symbols = parts.flatMap(({ symbol }) => symbol ?? []);
  const rank = symbols.filter((symbol) => defined.has(symbol)).length;
  const isLabWork =
    symbols.length === 0 ||
    symbols.some((symbol) => code.includes(symbol)) ||
    parts.some(({ file }) => imported.includes(file));

  return parts.flatMap(({ file, symbol, orAnyScriptUsing }) => {
    const answers = file.endsWith('.md') && answersIn(markdown, file, starterOf(file)[0] ?? '');
    if (answers) return { text: answers, notebook: path, lines: [], file, name: file, rank };
    const isScript = parts.every((part) => part.file !== file || !part.symbol);
    const hasPart = isScript ? isLabWork : symbol && defined.has(symbol);
    if (!cells || !file.endsWith('.py') || !hasPart || imported.includes(file)) return [];
    // A part that may be in any script is found by running them. The suffix keeps `ollama.ipynb` from hiding a package.
    return { ...cells, file, name: orAnyScriptUsing ? ownName.replace(/\.py$/, '_notebook.py') : file, rank };
  });
}

/**
 * The written answers for the file `name`, under `##` headings. They start at one of the starter's questions, or else
 * after the last heading that has the file's name, and end at a heading of a higher level.
 */
function answersIn(markdown: string, name: string, starter: string): string {
  const headingsOf = (text: string) =>
    [...text.matchAll(HEADING)].flatMap(({ 1: hashes, 2: title = '', index }) =>
      hashes ? { level: hashes.length, words: title.toLowerCase().replace(/[^\p{L}]/gu, ''), index } : [],
    );
  const headings = headingsOf(markdown);
  const questions = headingsOf(starter).filter(({ level }) => level > 1);
  const title = headings.findLast(({ words }) => words.includes(posix.parse(name).name.toLowerCase()));
  const first =
    headings.find(({ words }) => questions.some((question) => words.includes(question.words))) ??
    headings.find(({ index }) => title && index > title.index);
  if (!first) return '';
  const end = headings.find(({ index, level }) => index > first.index && level < first.level);
  return markdown.slice(first.index, end?.index).replace(new RegExp(`^#{${first.level}} `, 'gm'), '## ');
}
