// Supports `import()` with a name that is computed at run time. esbuild cannot bundle that, so the call is rewritten as
// a look-up in a table of the submission's files.
import { parse } from 'acorn';
import { simple } from 'acorn-walk';
import { type Loader, transform } from 'esbuild';

/** The function that replaces `import`. Its name has the same length, so that source map columns stay correct. */
export const IMPORT_LOOKUP_FUNCTION_NAME = '__find';
/** A quick test for a computed `import()`, which avoids parsing files that clearly have none. */
const MAYBE_COMPUTED_IMPORT = /\bimport\s*\((?!\s*(["'])[^"']*\1\s*\))/;

export interface ImportTargets {
  /** The submission's files that can be bundled. */
  files(): Promise<string[]>;
  /** Makes an npm package available to the driver, if `text` is the name of one. */
  providePackage(text: string, kind: 'import'): Promise<unknown>;
}

/** Returns the rewritten file as JavaScript, or undefined if it has no computed import or has a syntax error. */
export async function rewriteComputedImports(
  path: string,
  source: string,
  loader: Loader,
  targets: ImportTargets,
): Promise<string | undefined> {
  if (!MAYBE_COMPUTED_IMPORT.test(source)) return undefined;
  const options = { loader, sourcefile: path, sourcemap: 'inline', target: 'es2022', tsconfigRaw: '{}' } as const;
  const { code } = await transform(source, options).catch(() => ({ code: '' }));
  const [starts, strings]: [number[], string[]] = [[], []];
  simple(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    ImportExpression({ source: name, start }) {
      if (name.type !== 'Literal') starts.push(start);
    },
    Literal({ value }) {
      if (typeof value === 'string') strings.push(value);
    },
  });
  if (starts.length === 0) return undefined;

  for (const text of strings) await targets.providePackage(text, 'import');
  const pathToRoot = '../'.repeat(path.split('/').length - 1);
  const rows = (await targets.files()).map(
    (file) => `[${JSON.stringify(file)}, () => import(${JSON.stringify(`./${pathToRoot}${file}`)})]`,
  );
  const edited = starts.reduce(
    (text, at) => text.slice(0, at) + IMPORT_LOOKUP_FUNCTION_NAME + text.slice(at + IMPORT_LOOKUP_FUNCTION_NAME.length),
    code,
  );
  return `${edited}\nfunction ${IMPORT_LOOKUP_FUNCTION_NAME}(name) { return __toolgrade.importComputed(new Map([${rows}]), ${JSON.stringify(path)}, name); }`;
}
