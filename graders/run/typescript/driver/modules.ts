import { existsSync, readFileSync } from 'node:fs';
import { createRequire, isBuiltin, Module } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import type { Load } from '../../protocol.ts';
import { findModule } from '../resolve.ts';
import { watchSenderIn } from './senders.ts';
import { Spies } from './spy.ts';

type Namespace = Record<string, unknown>;

export interface Modules {
  file: string;
  loaded: Promise<void>;
  exports(): Namespace | undefined;
}

type Body = (host: object, require: unknown, module: object, dirname: string, filename: string) => Promise<void>;

const OPENING = '(async (__toolgrade, require, module, __dirname, __filename) => { "use strict"; {\n';
const requireHere = createRequire(__filename);
const packages = new Map<string, unknown>();
const compiled = new Map<string, Body>();

const pathOf = (name: string): string => join(__dirname, `package-${encodeURIComponent(name)}`);

/** Node's own modules, and the packages that the grader has put beside the driver. */
function requireAllowed(name: string): unknown {
  if (!packages.has(name)) {
    packages.set(name, isBuiltin(name) ? requireHere(name) : loadPackage(name));
    watchSenderIn(name, packages.get(name));
  }
  return packages.get(name);
}

function loadPackage(name: string): unknown {
  const path = pathOf(name);
  if (!existsSync(`${path}.cache`)) throw new Error(`Cannot find module ${name}`);
  const script = new Script(readFileSync(`${path}.js`, 'utf16le'), { cachedData: readFileSync(`${path}.cache`) });
  return script.runInThisContext()(requireHere, {});
}

// A `require` that a learner makes with `createRequire` is Node's, and finds the packages too.
const { require: requireFromDisk } = Module.prototype;
Module.prototype.require = function (name) {
  const isProvided = !isBuiltin(name) && existsSync(`${pathOf(name)}.cache`);
  return isProvided ? requireAllowed(name) : requireFromDisk.call(this, name);
};

/** A computed `import()`, made in the file `from`. `files` has a function for each file that it may mean. */
async function importAmong(
  files: Map<string, () => unknown>,
  student: string,
  from: string,
  name: string,
): Promise<unknown> {
  const path = name.startsWith('file:') ? fileURLToPath(name) : name;
  if (!path.startsWith('.') && !isAbsolute(path)) {
    const exported = requireAllowed(name) as Namespace;
    return { default: exported, ...exported };
  }
  const wanted = relative(student, resolve(student, dirname(from), path)).replaceAll(sep, '/');
  const load = files.get(findModule({ files }, wanted) ?? '');
  if (!load) throw new Error(`Cannot find module ./${wanted}, or it has an error that stops it from loading`);
  return load();
}

/** Starts evaluating a bundle's modules afresh. */
export function evaluate({ module, project, spies: orders }: Load): Modules {
  const { file, code } = module as { file: string; code: string };
  const body: Body =
    compiled.get(code) ??
    new Script(`${OPENING}${code}\n}})`, { filename: 'toolgrade-bundle', lineOffset: -1 }).runInThisContext();
  compiled.set(code, body);

  const student = join(project, 'student');
  const spies = new Spies(orders);
  let exports = (): Namespace | undefined => undefined;
  const host = {
    require: requireAllowed,
    importAmong: (files: Map<string, () => unknown>, from: string, name: unknown) =>
      importAmong(files, student, from, String(name)),
    expose(getter: typeof exports): void {
      exports = getter;
    },
    spy: (index: number, value: unknown) => spies.wrap(index, value),
    meta(path: string): object {
      const filename = join(student, path);
      return { url: pathToFileURL(filename).href, filename, dirname: dirname(filename), main: false };
    },
  };
  return { file, loaded: body(host, requireAllowed, {}, student, join(student, file)), exports: () => exports() };
}
