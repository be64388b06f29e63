// Which files are a lab's, under their own names or under the names that people and browsers give them.
import { isCode, type Submission } from './submission.ts';

export interface LabFiles {
  /** The names that the lab asks for, in every language. */
  names: string[];
  /** The lab's own name for a file, such as `notes.md` for `Notes (1).md`. Undefined if it is not one of the lab's. */
  properName(name: string): string | undefined;
  isLabFile(name: string): boolean;
  isLabCode(name: string): boolean;
  /** The id of another built-in lab that asks for this file. */
  otherLabOf(name: string): string | undefined;
}

/** What a browser, a file manager or a course platform adds to the name of a second copy. */
const COPY_MARK = /(\s*\(\d+\)|-\d+|\s\d+|[\s_-]+copy(\s*\d+)?)+$/;

/** Equal for names that differ only in letter case, separators, a copy's mark or the dialect of JavaScript. */
function likeness(name: string): string {
  const [, stem = '', extension = ''] =
    /^(.*?)((?:\.(?:[cm]?[jt]s|py|md))?)(?:\2|\.txt)?$/s.exec(name.toLowerCase()) ?? [];
  return stem.replace(COPY_MARK, '').replace(/[\s_-]/g, '') + extension.replace(/[cm]?[jt]s/, 'ts');
}

/** `others` has the file names of the other labs, by their ids. */
export function labFiles(names: string[], others: Record<string, string[]> = {}): LabFiles {
  const byLikeness = new Map(names.map((name) => [likeness(name), name]));
  const properName = (name: string): string | undefined => byLikeness.get(likeness(name));
  return {
    names,
    properName,
    isLabFile: (name) => properName(name) !== undefined,
    isLabCode: (name) => isCode(properName(name) ?? ''),
    otherLabOf: (name) =>
      properName(name)
        ? undefined
        : Object.keys(others).find((id) => others[id]?.map(likeness).includes(likeness(name))),
  };
}

/**
 * The submission with each of the lab's files under its proper name, wherever only one file can be meant.
 * `renamed` gives the name that each such file was handed in under.
 */
export function withProperNames(
  submission: Submission,
  lab: LabFiles,
): { submission: Submission; renamed: Map<string, string> } {
  const files = new Map(submission.files);
  const renamed = new Map<string, string>();
  for (const name of lab.names) {
    const rivals = [...submission.files].filter(([path]) => lab.properName(path) === name);
    const inDialectOf = (path: string): string =>
      name.replace(/\.ts$/, /\.[cm]?[jt]s$/i.exec(path)?.[0].toLowerCase() ?? '.ts');
    const [path, bytes] = rivals[0] ?? [];
    if (!path || !bytes || rivals.some(([rival]) => rival === inDialectOf(rival))) continue;
    if (rivals.some(([, other]) => !other.equals(bytes))) continue;
    for (const [rival] of rivals) files.delete(rival);
    files.set(inDialectOf(path), bytes);
    renamed.set(inDialectOf(path), path);
  }
  return { submission: { ...submission, files }, renamed };
}
