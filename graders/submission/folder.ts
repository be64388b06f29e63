// Reads a submission from a folder on disk.
import { isUtf8 } from 'node:buffer';
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { LabFiles } from './lab-files.ts';
import { isNotebook } from './notebook.ts';
import { type FileEntry, isIgnored, readSubmission, type Submission } from './submission.ts';

export interface DiskEntry extends FileEntry {
  /** Its path on disk, as bytes, since a name need not be UTF-8. */
  location: Buffer;
}

export const joinPathAsBytes = (folder: string | Buffer, name: string | Buffer): Buffer =>
  Buffer.concat([folder, sep, name].map((part) => Buffer.from(part)));

/** Decodes a name as UTF-8, or else as Latin-1, which keeps different invalid names distinct. */
export const decodeFileName = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

const fileEntry = (location: Buffer, path: string): DiskEntry => ({
  path,
  location,
  size: statSync(location).size,
  read: async () => readFileSync(location),
});

const VIRTUAL_ENV_ENTRIES = /^(pyvenv\.cfg|bin|scripts|lib(64)?|include|share|etc|man|cachedir\.tag)$/i;

const directoryEntries = (folder: string): Dirent[] => readdirSync(folder, { withFileTypes: true });

/**
 * Lists the regular files and empty folders under `folder`. It skips symbolic links, ignored folders and Python virtual
 * environments.
 */
export function listFolder(folder: string | Buffer, prefix = ''): DiskEntry[] {
  const children = readdirSync(folder, { withFileTypes: true, encoding: 'buffer' });
  // A virtual environment may share its folder with the learner's code, so only its own entries are skipped.
  const isVirtualEnv = children.some(({ name }) => decodeFileName(name) === 'pyvenv.cfg');
  const entries = children.flatMap((child) => {
    const [location, name] = [joinPathAsBytes(folder, child.name), decodeFileName(child.name)];
    if (isIgnored(name) || (isVirtualEnv && VIRTUAL_ENV_ENTRIES.test(name))) return [];
    if (child.isDirectory()) return listFolder(location, `${prefix}${name}/`);
    return child.isFile() ? [fileEntry(location, prefix + name)] : [];
  });
  const emptyFolder = { path: prefix, location: Buffer.from(folder), size: 0, read: async () => Buffer.alloc(0) };
  return prefix && !isVirtualEnv && entries.length === 0 ? [emptyFolder] : entries;
}

/** The folder that is graded: `student/` inside `folder` if there is one, else `folder` itself. */
export function studentFolder(folder: string): string {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory())
    throw new InputError(
      stats ? `${folder} is a file, not a folder. Give the folder that holds it` : `No such folder: ${folder}`,
    );
  const inner = directoryEntries(folder).find((child) => child.isDirectory() && child.name.toLowerCase() === 'student');
  return inner ? join(folder, inner.name) : folder;
}

const filesDirectlyIn = (folder: string): FileEntry[] =>
  directoryEntries(folder).flatMap((child) =>
    child.isFile() ? fileEntry(joinPathAsBytes(folder, child.name), child.name) : [],
  );

export function readFolder(folder: string, lab: LabFiles): Promise<Submission> {
  const student = resolve(studentFolder(folder));
  // The files beside student/ are listed too, since learners keep their `.env` or a notebook there.
  if (basename(student).toLowerCase() === 'student')
    return readSubmission(listFolder(student), filesDirectlyIn(dirname(student)));
  // A folder with none of a lab's files could be anything, even a home folder, so it is not searched.
  const hasLabFile = readdirSync(student).some(
    (name) => lab.isLabFile(name) || lab.otherLabOf(name) || isNotebook(name),
  );
  return readSubmission(hasLabFile ? listFolder(student) : []);
}
