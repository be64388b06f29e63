import { existsSync, readFileSync } from 'node:fs';
import { createRequire, isBuiltin, Module } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { RegistryWatch } from './registry.ts';

export interface Bundle {
  file: string;
  /** The submission's files, by the index that stands for `import.meta` in each. */
  paths: string[];
  code: string;
}

type Namespace = Record<string, unknown>;

export interface Modules {
  file: string;
  loaded: Promise<void>;
  exports(): Namespace | undefined;
}

type Body = (host: object, require: unknown, module: object, dirname: string, filename: string) => Promise<void>;

const OPENING = '(async (__toolgrade, require, module, __dirname, __filename) => { "use strict"; {\n';
const student = join(process.cwd(), 'student');
const requireHere = createRequire(__filename);
const packages = new Map<string, unknown>();
const compiled = new Map<string, Body>();

const pathOf = (name: string): string => join(__dirname, `package-${encodeURIComponent(name)}`);

/** Node's own modules, and the packages that the grader has put beside the driver. */
function requireAllowed(name: string): unknown {
  if (isBuiltin(name)) return requireHere(name);
  if (!packages.has(name)) {
    const path = pathOf(name);
    const script = new Script(readFileSync(`${path}.js`, 'utf8'), { cachedData: readFileSync(`${path}.cache`) });
    packages.set(name, script.runInThisContext()(requireHere, {}));
  }
  return packages.get(name);
}

// A `require` that a learner makes with `createRequire` is Node's, and finds the packages too.
const { require: requireFromDisk } = Module.prototype;
Module.prototype.require = function (name) {
  const isProvided = !isBuiltin(name) && existsSync(`${pathOf(name)}.cache`);
  return isProvided ? requireAllowed(name) : requireFromDisk.call(this, name);
};

/** Starts evaluating a bundle's modules afresh. */
export function evaluate({ file, paths, code }: Bundle, noise: number): Modules {
  const source = `${OPENING}${code}\n}})`;
  const body: Body =
    compiled.get(file) ?? new Script(source, { filename: 'toolgrade-bundle', lineOffset: -1 }).runInThisContext();
  compiled.set(file, body);

  const watch = new RegistryWatch(source, noise);
  let exports = (): Namespace | undefined => undefined;
  const host = {
    require: requireAllowed,
    expose(getter: typeof exports): void {
      exports = getter;
    },
    watch: (tools: Namespace) => watch.wrap(tools.REGISTRY),
    follow: (dispatcher: unknown) => watch.follow(dispatcher),
    set registry(registry: unknown) {
      watch.wrap(registry);
    },
    meta(index: number): object {
      const filename = join(student, paths[index] ?? file);
      return { url: pathToFileURL(filename).href, filename, dirname: dirname(filename), main: false };
    },
  };
  return { file, loaded: body(host, requireAllowed, {}, student, join(student, file)), exports: () => exports() };
}
