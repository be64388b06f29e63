// Works out the hashes that earlier releases gave to an upload, so that unchanged work does not look changed.
import { isNotebook } from '../../submission/notebook.ts';
import { decodeUtf8, readSubmission } from '../../submission/submission.ts';
import type { DownloadItem } from '../download/item.ts';
import type { PartFiles } from '../download/locate.ts';
import { formerNotebook } from './former-notebook.ts';

/** The hashes by the number of the output folder's format. */
export type FormerHashes = Record<2 | 3, string>;

/** The files are the ones that earlier releases read. Format 2 had only the name of a notebook beside `student/`. */
export async function formerHashesOf({ inside, beside }: PartFiles): Promise<FormerHashes> {
  const { hash, notebooks, leftOut } = await readSubmission(inside, beside);
  if (notebooks.length === 0) return { 2: hash, 3: hash };
  async function hashWith(rewrite: (json: string) => string): Promise<string> {
    const rewritten = (item: DownloadItem): DownloadItem =>
      isNotebook(item.path) ? { ...item, read: async () => Buffer.from(rewrite(decodeUtf8(await item.read()))) } : item;
    // Any other notebook is among the submission's files, so its bytes are hashed, as they always were.
    const files = inside.map((item) => (leftOut.includes(item.path) ? rewritten(item) : item));
    return (await readSubmission(files, beside.map(rewritten))).hash;
  }
  return { 2: await hashWith(() => ''), 3: await hashWith(formerNotebook) };
}
