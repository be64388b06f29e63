import { hashOf } from '../base/hash.ts';
import { LIMITS, MB } from '../base/limits.ts';

/** A file that is not yet read, in a folder or a zip. Its path is relative, with forward slashes. */
export interface Entry {
  path: string;
  size: number;
  read(): Promise<Buffer>;
}

/** The contents of `student/`, and nothing else. */
export interface Submission {
  files: ReadonlyMap<string, Buffer>;
  hash: string;
  /** Set, with no files read, when the source is past a limit. */
  oversize?: string;
}

const IGNORED_FOLDER = /^(\..*|node_modules|__MACOSX|__pycache__|venv|site-packages)$/i;
const SOURCE = /\.([cm]?[jt]s|[jt]sx|py|json|md|txt|csv|ya?ml|toml)$/i;
/** A submission's own settings are never used, and reports of earlier gradings are not its work. */
const NOT_SOURCE = /(^|\/)(package(-lock)?|[jt]sconfig|toolgrade\.config)\.json$|^reports\/|^result\.json$/i;
const LAB_FILE = /^(tools|roundtrip[^/]*)\.([cm]?[jt]s|py)$|^reflection\.md$/i;

/** Hidden files and folders, installed packages and archivers' leftovers. */
export const isIgnored = (path: string): boolean => path.split('/').some((name) => IGNORED_FOLDER.test(name));

/** Whether `name` is one of the files that the lab asks for, in any letter case. */
export const isLabFile = (name: string): boolean => LAB_FILE.test(name);

export const isLabCode = (name: string): boolean => isLabFile(name) && !/\.md$/i.test(name);

export async function readSubmission(entries: Entry[]): Promise<Submission> {
  const sources = entries
    .filter(({ path }) => SOURCE.test(path) && !NOT_SOURCE.test(path) && !isIgnored(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const oversize = pastLimit(sources);
  const files = new Map<string, Buffer>();
  // Sorting puts `tools.ts` after `Tools.ts`, so where both exist the exact name wins.
  for (const { path, read } of oversize ? [] : sources)
    files.set(isLabFile(path) ? path.toLowerCase() : path, await read());
  return { files, hash: hashOf(oversize ? [oversize] : [...files].flat()), oversize };
}

function pastLimit(sources: Entry[]): string | undefined {
  if (sources.length > LIMITS.sourceFiles) return `${sources.length} source files; the limit is ${LIMITS.sourceFiles}`;
  const bytes = sources.reduce((sum, { size }) => sum + size, 0);
  if (bytes <= LIMITS.sourceBytes) return undefined;
  const largest = sources.reduce((a, b) => (b.size > a.size ? b : a));
  return `${(bytes / MB).toFixed(1)} MB of source (largest: ${largest.path}); the limit is ${LIMITS.sourceBytes / MB} MB`;
}

/** A file's text, without a byte-order mark. */
export const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
