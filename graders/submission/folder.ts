import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { type Entry, isIgnored, isLabFile, readSubmission, type Submission } from './submission.ts';

/** The regular files under `folder`. Symbolic links, ignored folders and Python environments are passed over. */
export function listFolder(folder: string, prefix = ''): Entry[] {
  const children = readdirSync(folder, { withFileTypes: true });
  if (prefix && children.some(({ name }) => name === 'pyvenv.cfg')) return [];
  return children.flatMap((child) => {
    const location = join(folder, child.name);
    const path = prefix + child.name;
    if (isIgnored(child.name)) return [];
    if (child.isDirectory()) return listFolder(location, `${path}/`);
    return child.isFile() ? [{ path, size: statSync(location).size, read: async () => readFileSync(location) }] : [];
  });
}

/** The folder that is graded: `student/` inside `folder` if there is one, else `folder` itself. */
export function studentFolder(folder: string): string {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory())
    throw new InputError(stats ? `${folder} is a file, not a folder` : `No such folder: ${folder}`);
  const inner = readdirSync(folder, { withFileTypes: true }).find(
    (child) => child.isDirectory() && child.name.toLowerCase() === 'student',
  );
  return inner ? join(folder, inner.name) : folder;
}

export function readFolder(folder: string): Promise<Submission> {
  const student = studentFolder(folder);
  // A folder with none of the lab's files could be anything, a home folder included, so it is not walked.
  return readSubmission(readdirSync(student).some(isLabFile) ? listFolder(student) : []);
}
