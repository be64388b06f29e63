// Opens a zip as a list of download items, which are unpacked only when they are read.
import { isUtf8 } from 'node:buffer';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { isIgnored } from '../../submission/submission.ts';
import { type DownloadItem, escapesFolder, normalizePath, type OpenedDownload } from './item.ts';

const UTF8_FILE_NAME_FLAG = 0x800;
/** The top four bits of the attributes are the Unix file type, which is 0xa for a link. */
const isSymbolicLink = ({ externalFileAttributes }: yauzl.Entry): boolean => externalFileAttributes >>> 28 === 0xa;

/** No name in the zip is ever used as a path on disk. */
export async function openZip(path: string | Buffer, maxEntries: number): Promise<OpenedDownload> {
  // yauzl hands the path to `fs.open`, which takes the bytes of a name that is not UTF-8.
  const zip = await yauzl.openPromise(path as string, { autoClose: false, decodeStrings: false });
  const items: DownloadItem[] = [];
  try {
    if (zip.entryCount > maxEntries) throw new Error(`it has ${zip.entryCount} entries; the limit is ${maxEntries}`);
    for await (const entry of zip.eachEntry()) {
      const item = itemFromZipEntry(zip, entry);
      if (escapesFolder(item.path) || !(isIgnored(item.path) || isSymbolicLink(entry))) items.push(item);
    }
  } catch (error) {
    zip.close();
    throw error;
  }
  return { items, close: () => zip.close() };
}

/**
 * Decodes an entry's name. macOS writes UTF-8 without setting the flag for it. Any other name is decoded as CP437, the
 * zip default, which may garble it but never makes two different names equal.
 */
function decodeEntryName({ fileNameRaw, extraFields }: yauzl.Entry): string {
  if (isUtf8(fileNameRaw)) return yauzl.getFileNameLowLevel(UTF8_FILE_NAME_FLAG, fileNameRaw, extraFields, false);
  // In Shift-JIS, the byte of a backslash can be the second half of a character.
  const name = yauzl.getFileNameLowLevel(0, fileNameRaw, extraFields, true);
  return name.replace(/(?<=\P{ASCII})\\/gu, '＼').replaceAll('\\', '/');
}

let extractedCount = 0;

function itemFromZipEntry(zip: yauzl.ZipFile, entry: yauzl.Entry): DownloadItem {
  const path = normalizePath(decodeEntryName(entry));
  // yauzl fails the stream of an entry that is larger than it says.
  const open = (): Promise<Readable> =>
    entry.isEncrypted()
      ? Promise.reject(new Error(`${path} is protected by a password`))
      : zip.openReadStreamPromise(entry);
  return {
    path,
    size: entry.uncompressedSize,
    async read() {
      const bytes = await buffer(await open());
      if (crc32(bytes) !== entry.crc32) throw new Error(`${path} is damaged: its checksum is wrong`);
      return bytes;
    },
    async onDisk(scratch) {
      const target = join(scratch, String(++extractedCount));
      await pipeline(await open(), createWriteStream(target));
      return target;
    },
  };
}
