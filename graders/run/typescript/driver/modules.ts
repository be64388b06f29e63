// Runs the bundle that the grader made of a learner's files, and loads the modules that the bundle asks for.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire, isBuiltin, Module } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import type { LoadCommand } from '../../protocol.ts';
import { findModule, type ImportKind, packageFileName } from '../resolve.ts';
import { conditions } from './channel.ts';
import { observeVm, reportEvaluation } from './evaluation.ts';
import { watchObject } from './shared-state.ts';
import { Spies } from './spy.ts';
import { traceRequestsOf } from './trace-requests.ts';

type ModuleNamespace = Record<string, unknown>;

export interface LoadedBundle {
  file: string;
  loaded: Promise<void>;
  exports(): ModuleNamespace | undefined;
}

type BundleFunction = (
  host: object,
  require: unknown,
  module: object,
  dirname: string,
  filename: string,
) => Promise<void>;

/** The start of the function that a bundle's code is wrapped in. */
const WRAPPER_START = '(async (__toolgrade, require, module, __dirname, __filename) => { "use strict"; {\n';
const nodeRequire = createRequire(__filename);
const loadedBuiltins = new Map<string, unknown>();
/** Packages are compiled once, but evaluated again for each run, since they may hold state. */
const compiledPackages = new Map<string, (require: unknown, module: object) => unknown>();
const loadedPackages = new Map<string, unknown>();
const compiledBundles = new Map<string, BundleFunction>();

const packageFilePath = (name: string, kind: ImportKind): string => join(__dirname, packageFileName(name, kind));

/** Loads one of Node's built-in modules, or an npm package that the grader has written into the driver's folder. */
function loadAllowed(name: string, kind: ImportKind): unknown {
  if (isBuiltin(name)) return loadedBuiltins.get(name) ?? loadBuiltin(name);
  const path = packageFilePath(name, kind);
  if (!loadedPackages.has(path)) {
    if (!compiledPackages.has(path)) {
      if (!existsSync(`${path}.cache`)) throw new Error(`Cannot find module ${name}`);
      const script = new Script(readFileSync(`${path}.js`, 'utf8'), { cachedData: readFileSync(`${path}.cache`) });
      compiledPackages.set(path, script.runInThisContext());
    }
    loadedPackages.set(path, compiledPackages.get(path)?.(nodeRequire, {}));
    traceRequestsOf(name, loadedPackages.get(path));
  }
  return loadedPackages.get(path);
}

const requireAllowed = (name: string): unknown => loadAllowed(name, 'require');

function loadBuiltin(name: string): unknown {
  const exports = nodeRequire(name);
  traceRequestsOf(name, exports);
  if (/^(node:)?vm$/.test(name)) observeVm(exports);
  watchObject(exports);
  loadedBuiltins.set(name, exports);
  return exports;
}

// This lets a `require` that the learner makes with `createRequire` find the npm packages in the driver's folder too.
const { require: requireFromDisk } = Module.prototype;
Module.prototype.require = function (name) {
  const isProvided = !isBuiltin(name) && existsSync(`${packageFilePath(name, 'require')}.cache`);
  return isProvided ? requireAllowed(name) : requireFromDisk.call(this, name);
};

/**
 * Performs a computed `import()` made in the file `from`. `files` maps each file that it may import to a loader
 * function.
 */
async function importComputed(
  files: Map<string, () => unknown>,
  studentFolder: string,
  from: string,
  name: string,
): Promise<unknown> {
  const path = name.startsWith('file:') ? fileURLToPath(name) : name;
  if (!path.startsWith('.') && !isAbsolute(path)) {
    const exported = loadAllowed(name, 'import') as ModuleNamespace;
    return { default: exported, ...exported };
  }
  const wanted = relative(studentFolder, resolve(studentFolder, dirname(from), path)).replaceAll(sep, '/');
  const load = files.get(findModule({ files }, wanted) ?? '');
  if (!load) throw new Error(`Cannot find module ./${wanted}, or it has an error that stops it from loading`);
  return load();
}

/** Starts evaluating a bundle. Each call creates new instances of the learner's modules. */
export function evaluateBundle({ module }: LoadCommand): LoadedBundle {
  const { file, code } = module as { file: string; code: string };
  const body: BundleFunction =
    compiledBundles.get(code) ??
    new Script(`${WRAPPER_START}${code}\n}})`, { filename: 'toolgrade-bundle', lineOffset: -1 }).runInThisContext();
  compiledBundles.set(code, body);

  loadedPackages.clear();
  const studentFolder = join(conditions.project, 'student');
  const spies = new Spies();
  let exports = (): ModuleNamespace | undefined => undefined;
  // The bundle's generated code calls these as `__toolgrade.load`, `__toolgrade.spy` and so on.
  const host = {
    load: loadAllowed,
    evaluated: reportEvaluation,
    importComputed: (files: Map<string, () => unknown>, from: string, name: unknown) =>
      importComputed(files, studentFolder, from, String(name)),
    expose(getter: typeof exports): void {
      exports = getter;
    },
    spy: (index: number, value: unknown) => spies.wrap(index, value),
    meta(path: string): object {
      const filename = join(studentFolder, path);
      return { url: pathToFileURL(filename).href, filename, dirname: dirname(filename), main: false };
    },
  };
  return {
    file,
    loaded: body(host, requireAllowed, {}, studentFolder, join(studentFolder, file)),
    exports: () => exports(),
  };
}
