// Opens a .tar or .tar.gz file as a list of download items.
import { appendFileSync, createReadStream, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadEntry } from 'tar';
import { LIMITS, MB } from '../../base/limits.ts';
import { removeFolder, scratchFolder } from '../../base/scratch.ts';
import { isIgnored } from '../../submission/submission.ts';
import { type DownloadItem, escapesFolder, normalizePath, type OpenedDownload } from './item.ts';

const EXTRACTED_ENTRY_TYPES = ['File', 'OldFile', 'ContiguousFile', 'Directory'];

/**
 * A tar file has no index, so it is unpacked as it is listed, into numbered files: no name in it is ever used as a path
 * on disk. Each limit is checked at an entry's header, before its contents are read.
 */
export async function openTar(path: string | Buffer, maxEntries: number, maxBytes: number): Promise<OpenedDownload> {
  const { Parser } = await import('tar');
  const scratch = scratchFolder('tar');
  const items: DownloadItem[] = [];
  const seen = { entries: 0, bytes: 0, keptBytes: 0 };

  function extractEntry(entry: ReadEntry): void {
    const name = normalizePath(entry.type === 'Directory' ? `${entry.path}/` : entry.path);
    const isKept =
      name !== '' && (escapesFolder(name) || (EXTRACTED_ENTRY_TYPES.includes(entry.type) && !isIgnored(name)));
    seen.entries++;
    seen.bytes += entry.size;
    seen.keptBytes += isKept ? entry.size : 0;
    if (seen.entries > maxEntries) throw new Error(`it has more than the limit of ${maxEntries} entries`);
    if (seen.keptBytes > maxBytes) throw new Error(`it unpacks to more than the limit of ${maxBytes / MB} MB`);
    if (seen.bytes > LIMITS.tarBytes) throw new Error(`it holds more than the limit of ${LIMITS.tarBytes / MB} MB`);
    if (!isKept) return void entry.resume();
    const location = join(scratch, String(items.length));
    writeFileSync(location, '');
    entry.on('data', (chunk) => appendFileSync(location, chunk));
    items.push({ path: name, size: entry.size, read: () => readFile(location), onDisk: async () => location });
  }

  try {
    const parser = new Parser({ strict: true, onReadEntry: extractEntry });
    let failure: Error | undefined;
    parser.on('error', (error: Error) => {
      failure ??= error;
    });
    // The parser works as it is written to, so whatever `extractEntry` throws arrives here.
    for await (const chunk of createReadStream(path)) if (!failure) parser.write(chunk);
    parser.end();
    if (failure) throw failure;
  } catch (error) {
    removeFolder(scratch);
    throw error;
  }
  return { items, close: () => removeFolder(scratch) };
}
