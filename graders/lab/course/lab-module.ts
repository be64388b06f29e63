// Loads a course's own lab. The module runs in the grader's process, so it is only ever one that the user has named.
import { existsSync } from 'node:fs';
import { createRequire, SourceMap, type SourceMapping } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { compileFunction } from 'node:vm';
import { type BuildFailure, buildSync } from 'esbuild';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { defineLab } from '../declare.ts';
import type { Lab } from '../lab.ts';
import { ModuleInputs } from './module-inputs.ts';

export interface LabModule {
  /** The file, and the folder in which its packages are installed. */
  path: string;
  folder: string;
  /** The module bundled into one CommonJS file with all its imports, except toolgrade's own. */
  code: string;
  /** What it has read besides its imports. */
  inputs: ModuleInputs;
  /** Formats an error's message, prefixed with the module's source file and line that threw it. */
  describe(error: unknown): string;
}

const MODULE_FILE_NAME = 'toolgrade-lab-module';

/** `entries` maps import names, such as `toolgrade/authoring`, to the toolgrade modules that a lab may import. */
export function loadLabModule(givenPath: string, entries: Record<string, unknown>): { lab: Lab; module: LabModule } {
  const path = resolve(givenPath);
  if (!existsSync(path)) throw new InputError(`No such lab module: ${givenPath}`);
  const folder = dirname(path);
  const { code, map } = bundleLab(givenPath, Object.keys(entries));
  const describe = (error: unknown): string => {
    const [, line, column] =
      new RegExp(`${MODULE_FILE_NAME}:(\\d+):(\\d+)`).exec((error as Error | undefined)?.stack ?? '') ?? [];
    // A stack trace counts lines and columns from 1, and a source map counts them from 0.
    const origin: Partial<SourceMapping> = line
      ? new SourceMap(JSON.parse(map)).findEntry(Number(line) - 1, Number(column) - 1)
      : {};
    const place = origin.originalSource
      ? `${join(dirname(givenPath), origin.originalSource)}:${(origin.originalLine ?? 0) + 1}`
      : givenPath;
    return `${place}: ${errorMessageOf(error)}`;
  };

  // Validation throws from many calls deep, and the stack must still reach the module's own line.
  Error.stackTraceLimit = 50;
  const requireHere = createRequire(path);
  const inputs = new ModuleInputs();
  const loaded = { exports: {} as { default?: Lab } };
  const meta = { url: pathToFileURL(path).href, filename: path, dirname: folder };
  try {
    const evaluate = compileFunction(code, ['require', 'module', 'exports', '__meta'], { filename: MODULE_FILE_NAME });
    evaluate((name: string) => entries[name] ?? inputs.watch(name, requireHere(name)), loaded, loaded.exports, meta);
    if (!loaded.exports.default) throw new Error('it has no default export. End it with: export default extend(…)');
    const lab = defineLab(loaded.exports.default);
    inputs.finish(inspect(lab.checks, { depth: null, maxArrayLength: null, maxStringLength: null }));
    return { lab, module: { path, folder, code, inputs, describe } };
  } catch (error) {
    throw new InputError(describe(error));
  }
}

function bundleLab(givenPath: string, external: string[]): { code: string; map: string } {
  try {
    const { outputFiles } = buildSync({
      absWorkingDir: dirname(resolve(givenPath)),
      entryPoints: [`./${basename(givenPath)}`],
      external,
      bundle: true,
      write: false,
      outfile: 'lab.cjs',
      sourcemap: 'external',
      format: 'cjs',
      platform: 'node',
      define: { 'import.meta': '__meta' },
      loader: { '.md': 'text', '.template': 'text', '.txt': 'text', '.py': 'text' },
      tsconfigRaw: '{}',
      logLevel: 'silent',
    });
    const [map = '', code = ''] = outputFiles.map(({ text }) => text);
    return { code, map };
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    const place = first.location
      ? `${join(dirname(givenPath), first.location.file)}:${first.location.line}`
      : givenPath;
    throw new InputError(`${place}: ${first.text}`);
  }
}
