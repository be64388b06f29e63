// Finds which Python files import which, by searching their text. This chooses files to run, and never decides a
// verdict.
import { posix } from 'node:path';
import { isCellList } from '../../submission/notebook.ts';
import { decodeUtf8, type Submission } from '../../submission/submission.ts';

/** `from student.x`, `from .x` and `from . import x` all name the module `x`. */
const stripPackageFromImports = (source: string): string =>
  source.replace(/\bfrom +(student|\.+) +import\b/g, 'import').replace(/\b(from|import) +(student\.|\.+)/g, '$1 ');

export class ImportGraph {
  readonly #importedModules = new Map<string, Set<string>>();

  constructor({ files }: Submission) {
    for (const [path, bytes] of files) {
      if (!path.endsWith('.py')) continue;
      const source = decodeUtf8(bytes);
      const statements = stripPackageFromImports(source).matchAll(
        /\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]{1,300})|(?:\b(?:import_module|__import__)\(["']|%run +)(\w+)/g,
      );
      const modules = [...statements].flatMap(([, from, list = '', dynamic]) => from ?? dynamic ?? list.split(','));
      const isNotebookCode = isCellList(source);
      if (isNotebookCode) modules.push('IPython');
      this.#importedModules.set(path, new Set(modules.map((module) => module.trim().replace(/\W.*/, ''))));
    }
  }

  get files(): string[] {
    return [...this.#importedModules.keys()];
  }

  /** The modules that any of the files imports. */
  get importedModules(): Set<string> {
    return new Set([...this.#importedModules.values()].flatMap((modules) => [...modules]));
  }

  /** Returns `file` and every file that it imports, directly or indirectly. */
  reachableFrom(file: string): Set<string> {
    const reached = new Set([file]);
    for (const importer of reached) {
      const importedModules = this.#importedModules.get(importer);
      const importerFolder = `${posix.dirname(importer)}/`;
      for (const path of this.#importedModules.keys()) {
        const fromImporter = path.startsWith(importerFolder) ? path.slice(importerFolder.length) : path;
        if (importedModules?.has(fromImporter.replace(/[./].*/, ''))) reached.add(path);
      }
    }
    return reached;
  }

  uses(file: string, module: string): boolean {
    return [...this.reachableFrom(file)].some((path) => this.#importedModules.get(path)?.has(module));
  }
}
