// Decides what the sandbox may read of the folders that Python imports from. An editable install can put the course's
// own folder among them, and that one also holds grades and other learners' work.
import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';

export interface ImportPaths {
  readable: string[];
  /** Folders of Python files with no `__init__.py`. In a course's folder they could as well be solutions or downloads. */
  withheld: string[];
}

const MODULE_OR_METADATA = /^[\p{L}_][\p{L}\p{N}_]*(\.py|(\.[\w-]+)?\.(so|pyd))$|\.(dist|egg)-info$/u;

const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

export const isWithin = (path: string, folder: string): boolean => join(path, sep).startsWith(join(folder, sep));

function namesIn(folder: string): string[] {
  try {
    return statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
  } catch {
    // Python cannot import from a folder that cannot be listed either.
    return [];
  }
}

/** Where the links at the top of `folder` lead. A strict editable install is a tree of links, so all of it is read. */
function linkTargetsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return existsSync(path) ? realPath(path) : [];
    return folder.includes('__editable__') ? linkTargetsIn(path) : [];
  });
}

/** Nothing in `privatePaths` is readable. In a folder that holds something guarded, only the modules are. */
export function importPathsOf(roots: string[], privatePaths: string[] = []): ImportPaths {
  const hidden = privatePaths.map(realPath);
  // The current folder is usually the course's, and the temporary folder has the workspaces of other submissions.
  const guarded = [...hidden, realPath('.'), realPath(tmpdir())];
  const isHidden = (path: string): boolean => hidden.some((each) => isWithin(realPath(path), each));
  const holdsGuarded = (path: string): boolean => guarded.some((each) => isWithin(each, realPath(path)));
  const paths: ImportPaths = { readable: [], withheld: [] };
  const visited = new Set<string>();
  function add(path: string): void {
    if (visited.has(path) || isHidden(path)) return;
    visited.add(path);
    const names = namesIn(path);
    if (holdsGuarded(path)) for (const name of names) addIfModule(join(path, name));
    // A package's own repository is readable, except for its history and its keys.
    else if (names.includes('.git') || names.includes('.env'))
      for (const name of names.filter((each) => !each.startsWith('.'))) add(join(path, name));
    else {
      paths.readable.push(path);
      for (const target of [realPath(path), ...linkTargetsIn(path)]) add(target);
    }
  }
  function addIfModule(path: string): void {
    const names = namesIn(path);
    if (MODULE_OR_METADATA.test(basename(path)) || names.includes('__init__.py')) add(path);
    else if (names.some((name) => name.endsWith('.py')) && !isHidden(path) && !holdsGuarded(path))
      paths.withheld.push(path);
  }
  for (const root of roots) add(root);
  return paths;
}
