// Which of a submission's files import which, going by their text. That picks the files to run, and decides no verdict.
import { posix } from 'node:path';
import { type Submission, textOf } from '../../submission/submission.ts';

/** `from student.x`, `from .x` and `from . import x` all name the module `x`. */
const withoutPackage = (source: string): string =>
  source.replace(/\bfrom +(student|\.+) +import\b/g, 'import').replace(/\b(from|import) +(student\.|\.+)/g, '$1 ');

export class Imports {
  readonly #named = new Map<string, Set<string>>();

  constructor({ files }: Submission) {
    for (const [path, bytes] of files) {
      if (!path.endsWith('.py')) continue;
      const statements = withoutPackage(textOf(bytes)).matchAll(
        /\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]{1,300})|\b(?:import_module|__import__)\(["'](\w+)/g,
      );
      const modules = [...statements].flatMap(([, from, list = '', dynamic]) => from ?? dynamic ?? list.split(','));
      this.#named.set(path, new Set(modules.map((module) => module.trim().replace(/\W.*/, ''))));
    }
  }

  get files(): string[] {
    return [...this.#named.keys()];
  }

  /** The modules that any of the files imports. */
  get named(): Set<string> {
    return new Set([...this.#named.values()].flatMap((modules) => [...modules]));
  }

  /** `file` and the files that it imports, itself or through the others. */
  filesOf(file: string): Set<string> {
    const reached = new Set([file]);
    for (const importer of reached) {
      const named = this.#named.get(importer);
      const beside = `${posix.dirname(importer)}/`;
      for (const path of this.#named.keys()) {
        const fromImporter = path.startsWith(beside) ? path.slice(beside.length) : path;
        if (named?.has(fromImporter.replace(/[./].*/, ''))) reached.add(path);
      }
    }
    return reached;
  }

  uses(file: string, module: string): boolean {
    return [...this.filesOf(file)].some((path) => this.#named.get(path)?.has(module));
  }
}
