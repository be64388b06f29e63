import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { LabFiles } from './lab-files.ts';
import { type Entry, isIgnored, readSubmission, type Submission } from './submission.ts';

const fileEntry = (location: string, path: string): Entry => ({
  path,
  size: statSync(location).size,
  read: async () => readFileSync(location),
});

const childrenOf = (folder: string): Dirent[] => readdirSync(folder, { withFileTypes: true });

/**
 * The regular files and the empty folders under `folder`. Symbolic links, ignored folders and Python environments are
 * passed over.
 */
export function listFolder(folder: string, prefix = ''): Entry[] {
  const children = childrenOf(folder);
  if (prefix && children.some(({ name }) => name === 'pyvenv.cfg')) return [];
  const entries = children.flatMap((child) => {
    const location = join(folder, child.name);
    if (isIgnored(child.name)) return [];
    if (child.isDirectory()) return listFolder(location, `${prefix}${child.name}/`);
    return child.isFile() ? [fileEntry(location, prefix + child.name)] : [];
  });
  return prefix && entries.length === 0 ? [{ path: prefix, size: 0, read: async () => Buffer.alloc(0) }] : entries;
}

/** The folder that is graded: `student/` inside `folder` if there is one, else `folder` itself. */
export function studentFolder(folder: string): string {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory())
    throw new InputError(stats ? `${folder} is a file, not a folder` : `No such folder: ${folder}`);
  const inner = childrenOf(folder).find((child) => child.isDirectory() && child.name.toLowerCase() === 'student');
  return inner ? join(folder, inner.name) : folder;
}

const filesDirectlyIn = (folder: string): Entry[] =>
  childrenOf(folder).flatMap((child) => (child.isFile() ? fileEntry(join(folder, child.name), child.name) : []));

export function readFolder(folder: string, lab: LabFiles): Promise<Submission> {
  const student = resolve(studentFolder(folder));
  if (basename(student).toLowerCase() === 'student')
    return readSubmission(listFolder(student), filesDirectlyIn(dirname(student)));
  // A folder with none of a lab's files could be anything, a home folder included, so it is not walked.
  const isWork = readdirSync(student).some((name) => lab.isLabFile(name) || lab.otherLabOf(name));
  return readSubmission(isWork ? listFolder(student) : []);
}
