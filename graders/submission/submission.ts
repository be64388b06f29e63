import { hashOf } from '../base/hash.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { namedSecretsInFile } from './named-secrets.ts';
import { toMaskEverywhere, withDummySecrets } from './secrets.ts';

/** A file that is not yet read, in a folder or an archive. Its path has forward slashes; a folder's ends with one. */
export interface Entry {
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
  /** The secrets in its `.env` and its files, for masking wherever they appear. They are never to be written out. */
  secrets: string[];
  /** The names of the files that lie beside `student/`, which are not graded. */
  beside: string[];
  hash: string;
  /** Set, with no files read, when the code is past a limit. */
  oversize?: string;
  /** The files that are not code, and were left out for their size or their number. */
  leftOut: string[];
}

const IGNORED_NAME = /^(\.(?!(env|gitkeep|keep)$).*|node_modules|__MACOSX|__pycache__|venv|site-packages)$/i;
const CODE = /\.([cm]?[jt]s|[jt]sx|py)$/i;
const SOURCE = /\.([cm]?[jt]s|[jt]sx|py|json|md|txt|csv|ya?ml|toml)$/i;
/** A submission's own settings are never used, and reports of earlier gradings are not its work. */
const NOT_WORK =
  /(^|\/)((package(-lock)?|[jt]sconfig|toolgrade\.config)\.json|[^/]*\.env)$|(^|\/)\.env\/|^reports\/|^result\.json$/i;

/** Hidden files and folders, installed packages and archivers' leftovers. `.env` and `.gitkeep` are not ignored. */
export const isIgnored = (path: string): boolean => path.split('/').some((name) => IGNORED_NAME.test(name));

export const isCode = (path: string): boolean => CODE.test(path);

/** `beside` lists the files directly in the folder that holds `student/`. Only a `.env` among them is read. */
export async function readSubmission(entries: Entry[], beside: Entry[] = []): Promise<Submission> {
  const work = entries
    .filter(({ path }) => !NOT_WORK.test(path) && !isIgnored(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const code = work.filter(({ path }) => isCode(path));
  const oversize = pastLimit(code);
  const documents = work.filter(({ path }) => SOURCE.test(path) && !isCode(path));
  const fitting = new Set(whileTheyFit(documents, LIMITS.sourceBytes - sizeOf(code)));
  const sources = work.filter((entry) => isCode(entry.path) || fitting.has(entry));
  const files = new Map<string, Buffer>();
  const data = work.filter(({ path }) => !SOURCE.test(path) && !/(\/|\.(git)?keep)$/.test(path));
  for (const { path, read } of oversize ? [] : [...sources, ...whileTheyFit(data, LIMITS.dataBytes)])
    files.set(path, await read());
  const leftOut = [...documents, ...data].map(({ path }) => path).filter((path) => !files.has(path));

  const everyFolder = new Set(work.map(({ path }) => path.replace(/\/?[^/]*$/, '')));
  const folders = [...everyFolder].filter(Boolean).slice(0, LIMITS.sourceFiles);
  const own = [...beside, ...entries].filter(({ path, size }) => path === '.env' && size <= LIMITS.outputBytes);
  const texts = await Promise.all(own.map(async ({ read }) => textOf(await read())));
  const { text: dotenv, secrets: replaced } = withDummySecrets(texts.join('\n'));
  const secrets = toMaskEverywhere([...replaced, ...[...files].flatMap(([path, bytes]) => secretsIn(path, bytes))]);
  const besideNames = beside.map(({ path }) => path).filter((path) => isCode(path) || /\.ipynb$/i.test(path));
  // Ids and markers derive from the hash, so a folder that only holds files adds nothing to it.
  const emptyFolders = folders.filter((folder) => ![...files.keys()].some((path) => path.startsWith(`${folder}/`)));
  const extras = [
    ...emptyFolders,
    ...besideNames.filter((path) => !/\.(test|config)\./.test(path)),
    ...(own.length > 0 ? [dotenv] : []),
  ];
  const hash = hashOf(oversize ? [oversize] : [...[...files].flat(), ...extras]);
  return { files, folders, dotenv, secrets, beside: besideNames, hash, oversize, leftOut };
}

function secretsIn(path: string, bytes: Buffer): string[] {
  const text = bytes.includes(0) ? '' : textOf(bytes);
  return namedSecretsInFile(path, text, isCode(path)).map(({ start, end }) => text.slice(start, end));
}

const sizeOf = (entries: Entry[]): number => entries.reduce((sum, { size }) => sum + size, 0);

function pastLimit(sources: Entry[]): string | undefined {
  if (sources.length > LIMITS.sourceFiles) return `${sources.length} source files; the limit is ${LIMITS.sourceFiles}`;
  const bytes = sizeOf(sources);
  if (bytes <= LIMITS.sourceBytes) return undefined;
  const largest = sources.reduce((a, b) => (b.size > a.size ? b : a));
  return `${(bytes / MB).toFixed(1)} MB of source (largest: ${largest.path}); the limit is ${LIMITS.sourceBytes / MB} MB`;
}

/** A large file of data, such as a log or a screen recording, is left out instead of costing the learner their grade. */
function whileTheyFit(data: Entry[], bytes: number): Entry[] {
  let room = bytes;
  return data
    .toSorted((a, b) => a.size - b.size)
    .slice(0, LIMITS.sourceFiles)
    .filter(({ size }) => {
      room -= size;
      return room >= 0;
    });
}

/** A file's text, without a byte-order mark. */
export const textOf = (bytes: Uint8Array | undefined): string => new TextDecoder().decode(bytes);
