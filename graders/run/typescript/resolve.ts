const EXTENSIONS = ['.ts', '.mts', '.cts', '.tsx', '.js', '.mjs', '.cjs', '.jsx', '.json'];

/**
 * Resolves an import path to one of the submission's files. As with tsx, `main.js` may resolve to `main.ts`, and the
 * extension may be left out. As on macOS and Windows, letter case does not matter.
 */
export function findModule({ files }: { files: ReadonlyMap<string, unknown> }, path: string): string | undefined {
  const stem = path.replace(/\.[cm]?[jt]s$/, '');
  const candidates = [
    path.replace(/\.([cm]?)js$/, '.$1ts'),
    path,
    ...EXTENSIONS.map((extension) => stem + extension),
    ...EXTENSIONS.map((extension) => `${path.replace(/\/$/, '')}/index${extension}`),
  ];
  const findIgnoringCase = (candidate: string): string | undefined =>
    [...files.keys()].find((file) => file.toLowerCase() === candidate.toLowerCase());
  return candidates.find((candidate) => files.has(candidate)) ?? candidates.map(findIgnoringCase).find(Boolean);
}

/** How a program asks for a package. As in Node, a package may give different code for each. */
export type ImportKind = 'import' | 'require';

/** The name, without an extension, of a package's files in the driver's folder. */
export const packageFileName = (specifier: string, kind: ImportKind): string =>
  `${kind}-${encodeURIComponent(specifier)}`;
