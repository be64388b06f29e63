const EXTENSIONS = ['.ts', '.mts', '.cts', '.tsx', '.js', '.mjs', '.cjs', '.jsx', '.json'];

/**
 * The submission's file that `path` means. As with tsx, `main.js` may mean `main.ts` and `tools` either; as on
 * macOS and Windows, letter case does not matter.
 */
export function findModule({ files }: { files: ReadonlyMap<string, unknown> }, path: string): string | undefined {
  const stem = path.replace(/\.[cm]?[jt]s$/, '');
  const candidates = [
    path.replace(/\.([cm]?)js$/, '.$1ts'),
    path,
    ...EXTENSIONS.map((extension) => stem + extension),
    ...EXTENSIONS.map((extension) => `${path.replace(/\/$/, '')}/index${extension}`),
  ];
  const anyCase = (candidate: string): string | undefined =>
    [...files.keys()].find((file) => file.toLowerCase() === candidate.toLowerCase());
  return candidates.find((candidate) => files.has(candidate)) ?? candidates.map(anyCase).find(Boolean);
}
