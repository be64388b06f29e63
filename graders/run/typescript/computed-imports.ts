// An `import()` whose name is worked out as the program runs. The bundler cannot follow it, so it becomes a look-up in a
// table of the submission's files.
import { parse } from 'acorn';
import { simple } from 'acorn-walk';
import { type Loader, transform } from 'esbuild';

/** As long as the word `import`, so that the source map stays true. */
export const LOOK_UP = '__find';
/** Only saves parsing the files that plainly have none. */
const MAY_HAVE_ONE = /\bimport\s*\((?!\s*(["'])[^"']*\1\s*\))/;

export interface Importable {
  /** The submission's files that can be bundled. */
  files(): Promise<string[]>;
  /** Makes a package ready, if that is what the text names. */
  vendor(text: string): Promise<unknown>;
}

/** The file as JavaScript with the look-up in it. Undefined if it needs none, or does not parse. */
export async function withComputedImports(
  path: string,
  source: string,
  loader: Loader,
  importable: Importable,
): Promise<string | undefined> {
  if (!MAY_HAVE_ONE.test(source)) return undefined;
  const options = { loader, sourcefile: path, sourcemap: 'inline', target: 'es2022', tsconfigRaw: '{}' } as const;
  const { code } = await transform(source, options).catch(() => ({ code: '' }));
  const [starts, texts]: [number[], string[]] = [[], []];
  simple(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    ImportExpression({ source: name, start }) {
      if (name.type !== 'Literal') starts.push(start);
    },
    Literal({ value }) {
      if (typeof value === 'string') texts.push(value);
    },
  });
  if (starts.length === 0) return undefined;

  for (const text of texts) await importable.vendor(text);
  const up = '../'.repeat(path.split('/').length - 1);
  const rows = (await importable.files()).map(
    (file) => `[${JSON.stringify(file)}, () => import(${JSON.stringify(`./${up}${file}`)})]`,
  );
  const edited = starts.reduce((text, at) => text.slice(0, at) + LOOK_UP + text.slice(at + LOOK_UP.length), code);
  return `${edited}\nfunction ${LOOK_UP}(name) { return __toolgrade.importAmong(new Map([${rows}]), ${JSON.stringify(path)}, name); }`;
}
