// A disk cache for bundles that are slow to build. Nothing from a submission is ever stored in it.
// This file is JavaScript because graders/cli/start.cjs needs it before anything has been compiled.
const { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { crc32 } = require('node:zlib');

/** The cache is inside the package, so anyone who could forge an entry could just as well edit the grader itself. */
const CACHE_FOLDER = join(dirname(require.resolve('toolgrade/package.json')), 'node_modules/.cache/toolgrade');
/** Two seconds before this process started, because some file systems round timestamps to two seconds. */
const RECENT_CHANGE_CUTOFF = Date.now() - process.uptime() * 1000 - 2000;

/**
 * The first line of an entry's file, as JSON. The entry's buffers follow it, end to end.
 * @typedef {object} Header
 * @property {string} key
 * @property {[path: string, fingerprint: string][]} inputs
 * @property {number[]} sizes
 * @property {number} checksum
 */

/**
 * Returns a string that changes whenever the file does. A file that changed very recently has none, because it may have
 * changed again since this process read it.
 * @param {string} path
 */
function fingerprintOf(path) {
  const { size, ino, mtimeMs, ctimeMs } = statSync(path);
  return ctimeMs < RECENT_CHANGE_CUTOFF ? `${size} ${ino} ${mtimeMs} ${ctimeMs}` : undefined;
}

/** A list of buffers, cached until a file that they were built from changes. A damaged entry counts as a cache miss. */
class CacheEntry {
  #builderFile;
  #key;
  #path;

  /**
   * @param {string} builderFile The source file that builds the entry. Editing it invalidates the entry.
   * @param {string} name Distinguishes the entries that one file builds.
   */
  constructor(builderFile, name) {
    this.#builderFile = builderFile;
    this.#key = JSON.stringify([builderFile, name, process.version, process.platform, process.arch]);
    this.#path = join(CACHE_FOLDER, crc32(this.#key).toString(16));
  }

  /** @returns {Buffer[] | undefined} */
  read() {
    try {
      const file = readFileSync(this.#path);
      let end = file.indexOf('\n') + 1;
      /** @type {Header} */
      const { key, inputs, sizes, checksum } = JSON.parse(file.toString('utf8', 0, end));
      const isFresh = key === this.#key && inputs.every(([path, fingerprint]) => fingerprintOf(path) === fingerprint);
      if (!isFresh || crc32(file.subarray(end)) !== checksum) return undefined;
      return sizes.map((size) => {
        end += size;
        return file.subarray(end - size, end);
      });
    } catch {
      return undefined;
    }
  }

  /**
   * @param {Buffer[]} buffers
   * @param {string[]} inputFiles The absolute path of each file that the buffers were built from.
   */
  write(buffers, inputFiles) {
    const temporaryPath = `${this.#path}.${process.pid}`;
    try {
      const inputs = [this.#builderFile, ...inputFiles].map((path) => [path, fingerprintOf(path)]);
      if (inputs.some(([, fingerprint]) => !fingerprint)) return;
      const body = Buffer.concat(buffers);
      const header = { key: this.#key, inputs, sizes: buffers.map(({ length }) => length), checksum: crc32(body) };
      mkdirSync(CACHE_FOLDER, { recursive: true });
      try {
        writeFileSync(temporaryPath, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), body]));
        renameSync(temporaryPath, this.#path);
      } finally {
        rmSync(temporaryPath, { force: true });
      }
    } catch {
      // The package may be read-only, or the disk full. The grader works without a cache, only more slowly.
    }
  }
}

module.exports = { CACHE_FOLDER, CacheEntry };
