import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { type Entry, isIgnored } from '../../submission/submission.ts';

/** A file in a download. A path that ends with a slash is a folder. */
export interface Item extends Entry {
  /** Where it is on disk, after being unpacked into `scratch` if need be. */
  onDisk(scratch: string): Promise<string>;
  /** Why the folder that this stands for could not be listed. */
  trouble?: string;
}

export interface Zip {
  items: Item[];
  close(): void;
}

/** macOS writes names in UTF-8 without setting this flag. */
const UTF8_NAMES = 0x800;
const isLink = ({ externalFileAttributes }: yauzl.Entry): boolean => externalFileAttributes >>> 28 === 0xa;

export const leavesFolder = (path: string): boolean => /^\/|^[a-z]:|(^|\/)\.\.(\/|$)/i.test(path);

/** Lists a zip without unpacking it. No name in it is ever used as a path on disk. */
export async function openZip(path: string, mostEntries = Number.POSITIVE_INFINITY): Promise<Zip> {
  const options = { autoClose: false, decodeStrings: false, lazyEntries: true };
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, options);
  const items: Item[] = [];
  try {
    if (zip.entryCount > mostEntries) throw new Error(`it has ${zip.entryCount} entries; the limit is ${mostEntries}`);
    await new Promise((resolve, reject) => {
      zip.on('error', reject).on('end', resolve);
      zip.on('entry', (entry: yauzl.Entry) => {
        const item = itemOf(zip, entry);
        if (leavesFolder(item.path) || !(isIgnored(item.path) || isLink(entry))) items.push(item);
        zip.readEntry();
      });
      zip.readEntry();
    });
  } catch (error) {
    zip.close();
    throw error;
  }
  return { items, close: () => zip.close() };
}

let unpacked = 0;

function itemOf(zip: yauzl.ZipFile, entry: yauzl.Entry): Item {
  const name = yauzl.getFileNameLowLevel(UTF8_NAMES, entry.fileNameRaw, entry.extraFields, false);
  const path = name.replace(/(?<=^|\/)\.\/|(?<=\/)\/+/g, '').normalize();
  // yauzl fails the stream of an entry that is larger than it says.
  const open = (): Promise<Readable> =>
    entry.isEncrypted()
      ? Promise.reject(new Error(`${path} is protected by a password`))
      : promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  return {
    path,
    size: entry.uncompressedSize,
    async read() {
      const bytes = await buffer(await open());
      if (crc32(bytes) !== entry.crc32) throw new Error(`${path} is damaged: its checksum is wrong`);
      return bytes;
    },
    async onDisk(scratch) {
      const target = join(scratch, String(++unpacked));
      await pipeline(await open(), createWriteStream(target));
      return target;
    },
  };
}
