// Reads a learner's files into memory: which of them count, within which limits, their secrets, and a hash of it all.
import { hashOf } from '../base/hash.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { namedSecretsInFile } from './named-secrets.ts';
import { isNotebook, type Notebook, readNotebook } from './notebook.ts';
import { secretsToMask, withDummySecrets } from './secrets.ts';

/** A file that is not yet read, in a folder or an archive. Its path has forward slashes; a folder's ends with one. */
export interface FileEntry {
  path: string;
  size: number;
  read(): Promise<Buffer>;
}

/** The contents of `student/`. */
export interface Submission {
  /** Its source and data files. A `.env` is never among them. */
  files: ReadonlyMap<string, Buffer>;
  folders: string[];
  /** The text of its `.env`, with a dummy in place of each secret. */
  dotenv: string;
  /** The secrets found in its `.env` and its other files, kept only for masking. Never write them out. */
  secrets: string[];
  /** The names of the code files next to `student/`, which are not graded. */
  beside: string[];
  /** The Jupyter notebooks inside `student/`, and those next to that folder. */
  notebooks: Notebook[];
  hash: string;
  /** Says which size limit the code exceeds, if any. No files are read in that case. */
  oversize?: string;
  /** The files that are not code, and were left out for their size or their number. */
  leftOut: string[];
}

const IGNORED_NAME = /^(\.(?!(env|gitkeep|keep)$).*|node_modules|__MACOSX|__pycache__|venv|site-packages)$/i;
const CODE_EXTENSION = /\.([cm]?[jt]s|[jt]sx|py)$/i;
const TEXT_EXTENSION = /\.([cm]?[jt]s|[jt]sx|py|json|md|txt|csv|ya?ml|toml)$/i;
/** Files that are left out: a submission's own configuration, which the grader never uses, and earlier reports. */
const EXCLUDED_PATH =
  /(^|\/)((package(-lock)?|[jt]sconfig|toolgrade\.config)\.json|[^/]*\.env)$|(^|\/)\.env\/|^reports\/|^result\.json$/i;

/** Hidden files and folders, installed packages and archivers' leftovers. `.env` and `.gitkeep` are not ignored. */
export const isIgnored = (path: string): boolean => path.split('/').some((name) => IGNORED_NAME.test(name));

/** Python, JavaScript or TypeScript. Other languages count as data, and changing that would change stored hashes. */
export const isCode = (path: string): boolean => CODE_EXTENSION.test(path);

/** Whether a file is code or a shell script. */
export const isRunnable = (path: string): boolean => isCode(path) || /\.sh$/i.test(path);

/** `beside` lists the files directly in the folder that holds `student/`. Only a `.env` and notebooks among them are read. */
export async function readSubmission(entries: FileEntry[], beside: FileEntry[] = []): Promise<Submission> {
  const included = entries
    .filter(({ path }) => !EXCLUDED_PATH.test(path) && !isIgnored(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const code = included.filter(({ path }) => isCode(path));
  const oversize = describeOversize(code);
  const documents = included.filter(({ path }) => TEXT_EXTENSION.test(path) && !isCode(path));
  const fitting = new Set(smallestFilesThatFit(documents, LIMITS.sourceBytes - totalBytes(code)));
  const sources = included.filter((entry) => isCode(entry.path) || fitting.has(entry));
  const files = new Map<string, Buffer>();
  const data = included.filter(({ path }) => !TEXT_EXTENSION.test(path) && !/(\/|\.(git)?keep)$/.test(path));
  for (const { path, read } of oversize ? [] : [...sources, ...smallestFilesThatFit(data, LIMITS.dataBytes)])
    files.set(path, await read());
  const leftOut = [...documents, ...data].map(({ path }) => path).filter((path) => !files.has(path));

  const outside = beside.map((entry) => ({ ...entry, path: `../${entry.path}` }));
  const notebooks = await readNotebooks(
    oversize ? [] : [...included, ...outside].filter(({ path }) => isNotebook(path)),
  );
  const inNotebooks = notebooks.flatMap((notebook) => [...notebook.files].map(([path, file]) => ({ path, ...file })));

  const everyFolder = new Set(included.map(({ path }) => path.replace(/\/?[^/]*$/, '')));
  const folders = [...everyFolder].filter(Boolean).slice(0, LIMITS.sourceFiles);
  const dotenvFiles = [...beside, ...entries].filter(({ path, size }) => path === '.env' && size <= LIMITS.outputBytes);
  const dotenvTexts = await Promise.all(dotenvFiles.map(async ({ read }) => decodeUtf8(await read())));
  const dotenvsInNotebooks = inNotebooks.flatMap(({ path, text }) => (path === '.env' ? text : []));
  const { text: dotenv, secrets: replaced } = withDummySecrets([...dotenvTexts, ...dotenvsInNotebooks].join('\n'));
  const secrets = secretsToMask([
    ...replaced,
    ...[...files].flatMap(([path, bytes]) => (isNotebook(path) ? [] : secretsIn(path, bytes))),
    ...inNotebooks.flatMap(({ path, text }) => secretsIn(path, Buffer.from(text))),
  ]);
  const besideNames = beside.map(({ path }) => path).filter((path) => isCode(path) || isNotebook(path));
  // Only empty folders are hashed, since the paths of the files already cover the others.
  const emptyFolders = folders.filter((folder) => ![...files.keys()].some((path) => path.startsWith(`${folder}/`)));
  // The hash also covers whatever can change a grade without being in `files`.
  const extras = [
    ...emptyFolders,
    ...besideNames.filter((path) => !/\.(test|config)\./.test(path)),
    ...inNotebooks.flatMap(({ path, text, notebook }) => (files.has(notebook) ? [] : [path, text])),
    ...notebooks.flatMap(({ path, markdown }) => (markdown && !files.has(path) ? markdown : [])),
    ...(dotenvFiles.length > 0 ? [dotenv] : []),
  ];
  const hash = hashOf(oversize ? [oversize] : [...[...files].flat(), ...extras]);
  return { files, folders, dotenv, secrets, beside: besideNames, notebooks, hash, oversize, leftOut };
}

/** A notebook may be much larger than its code, because it also holds the output of its cells. */
async function readNotebooks(entries: FileEntry[]): Promise<Notebook[]> {
  const fitting = smallestFilesThatFit(entries, LIMITS.notebookBytes);
  const notebooks: Notebook[] = [];
  let [codeLength, fileCount] = [0, 0];
  for (const entry of entries.slice(0, LIMITS.notebooks)) {
    const unread = (problem: string): Notebook => ({ path: entry.path, files: new Map(), problem });
    const notebook = fitting.includes(entry)
      ? readNotebook(entry.path, decodeUtf8(await entry.read()))
      : unread(`is over the limit of ${LIMITS.notebookBytes / MB} MB for notebooks. Clear its output`);
    for (const { text } of notebook.files.values()) codeLength += text.length;
    fileCount += notebook.files.size;
    const isTooMuch = codeLength > LIMITS.sourceBytes || fileCount > LIMITS.sourceFiles;
    notebooks.push(isTooMuch ? unread('takes the submission over the limit on code') : notebook);
  }
  return notebooks;
}

function secretsIn(path: string, bytes: Buffer): string[] {
  const text = bytes.includes(0) ? '' : decodeUtf8(bytes);
  return namedSecretsInFile(path, text, isCode(path)).map(({ start, end }) => text.slice(start, end));
}

const totalBytes = (entries: FileEntry[]): number => entries.reduce((sum, { size }) => sum + size, 0);

function describeOversize(sources: FileEntry[]): string | undefined {
  if (sources.length > LIMITS.sourceFiles) return `${sources.length} source files; the limit is ${LIMITS.sourceFiles}`;
  const bytes = totalBytes(sources);
  if (bytes <= LIMITS.sourceBytes) return undefined;
  const largest = sources.reduce((a, b) => (b.size > a.size ? b : a));
  return `${(bytes / MB).toFixed(1)} MB of source (largest: ${largest.path}); the limit is ${LIMITS.sourceBytes / MB} MB`;
}

/**
 * Picks the smallest files that fit in `bytes`. A huge log or video is then skipped, and does not fail the submission.
 */
function smallestFilesThatFit(data: FileEntry[], bytes: number): FileEntry[] {
  let remainingBytes = bytes;
  return data
    .toSorted((a, b) => a.size - b.size)
    .slice(0, LIMITS.sourceFiles)
    .filter(({ size }) => {
      remainingBytes -= size;
      return remainingBytes >= 0;
    });
}

/** A file's text, without a byte-order mark. */
export const decodeUtf8 = (bytes: Uint8Array | undefined): string => new TextDecoder().decode(bytes);
