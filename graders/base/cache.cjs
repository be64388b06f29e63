// Keeps what is slow to build, such as a bundle, from one start of the grader to the next. Nothing of a learner's goes in.
// This file is JavaScript because the command's launcher needs it before anything has been compiled.
const { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { crc32 } = require('node:zlib');

/** Inside the package, so that whoever could forge an entry could as well edit the grader. `npm ci` empties it. */
const CACHE_FOLDER = join(dirname(require.resolve('toolgrade/package.json')), 'node_modules/.cache/toolgrade');
/** Some disks keep a file's times only to the nearest two seconds. */
const SETTLED_BEFORE = Date.now() - process.uptime() * 1000 - 2000;

/**
 * @typedef {object} Header
 * @property {string} key
 * @property {[path: string, stamp: string][]} inputs
 * @property {number[]} sizes
 * @property {number} checksum
 */

/**
 * Changes whenever the file does. It is undefined for a file so new that it may have changed since it was read.
 * @param {string} path
 */
function stampOf(path) {
  const { size, ino, mtimeMs, ctimeMs } = statSync(path);
  return ctimeMs < SETTLED_BEFORE ? `${size} ${ino} ${mtimeMs} ${ctimeMs}` : undefined;
}

/** One thing in the cache. The cache is only ever a shortcut, so an entry that is stale or damaged is the same as none. */
class CacheEntry {
  #maker;
  #key;
  #path;

  /**
   * @param {string} maker The file whose code builds it.
   * @param {string} name Tells it from whatever else that file builds.
   */
  constructor(maker, name) {
    this.#maker = maker;
    this.#key = JSON.stringify([maker, name, process.version, process.platform, process.arch]);
    this.#path = join(CACHE_FOLDER, crc32(this.#key).toString(16));
  }

  /**
   * The parts that were written, unless a file that they were made from has changed since.
   * @returns {Buffer[] | undefined}
   */
  read() {
    try {
      const whole = readFileSync(this.#path);
      let end = whole.indexOf('\n') + 1;
      /** @type {Header} */
      const { key, inputs, sizes, checksum } = JSON.parse(whole.toString('utf8', 0, end));
      const isFresh = key === this.#key && inputs.every(([path, stamp]) => stampOf(path) === stamp);
      if (!isFresh || crc32(whole.subarray(end)) !== checksum) return undefined;
      return sizes.map((size) => {
        end += size;
        return whole.subarray(end - size, end);
      });
    } catch {
      return undefined;
    }
  }

  /**
   * @param {Buffer[]} parts
   * @param {string[]} sources The absolute path of each file that they were made from.
   */
  write(parts, sources) {
    const partial = `${this.#path}.${process.pid}`;
    try {
      const inputs = [__filename, this.#maker, ...sources].map((path) => [path, stampOf(path)]);
      if (inputs.some(([, stamp]) => !stamp)) return;
      const body = Buffer.concat(parts);
      const header = { key: this.#key, inputs, sizes: parts.map(({ length }) => length), checksum: crc32(body) };
      mkdirSync(CACHE_FOLDER, { recursive: true });
      try {
        writeFileSync(partial, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), body]));
        renameSync(partial, this.#path);
      } finally {
        rmSync(partial, { force: true });
      }
    } catch {
      // The package may be read-only, or the disk full.
    }
  }
}

module.exports = { CACHE_FOLDER, CacheEntry };
