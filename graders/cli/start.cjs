#!/usr/bin/env node
// The `toolgrade` command. Loading main.ts file by file takes longer than a grading, so it runs as one bundle, which is
// made again whenever a file in it has changed. This file is JavaScript so that Node can run it in a checkout.
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');
const { CacheEntry } = require('../base/cache.cjs');

/**
 * @typedef {object} Program
 * @property {Buffer} source In UTF-16, which V8 takes without decoding.
 * @property {Buffer} [compiled] V8's code for the functions that earlier runs called.
 * @property {string[]} inputs The files that it was made from.
 * @property {string[]} uses The kinds of run that `compiled` has seen.
 */

const entry = new CacheEntry(__filename, 'the program');

/** @returns {Promise<Program>} */
async function load() {
  const [source, compiled, facts] = entry.read() ?? [];
  if (source) return { source, compiled, ...JSON.parse(String(facts)) };
  const main = join(__dirname, existsSync(join(__dirname, 'main.ts')) ? 'main.ts' : 'main.js');
  const bundled = await require('./bundle-program.cjs').bundleProgram(main);
  return { source: Buffer.from(bundled.source, 'utf16le'), inputs: bundled.inputs, uses: [] };
}

/** @param {Program} program */
function run({ source, compiled, inputs, uses }) {
  const script = new Script(source.toString('utf16le'), { filename: 'toolgrade-program', cachedData: compiled });
  // V8 compiles a function when it is first called, so each new kind of run has more to save.
  process.once('exit', (status) => {
    const words = process.argv.slice(2).filter((word, index) => index === 0 || /^--[a-z-]+$/.test(word));
    const use = [...words, status].join(' ');
    if (uses.includes(use) || script.cachedDataRejected) return;
    const facts = JSON.stringify({ inputs, uses: [...uses, use] });
    entry.write([source, script.createCachedData(), Buffer.from(facts)], inputs);
  });
  script.runInThisContext()(require);
}

load()
  .then(run)
  .catch((error) => {
    process.stderr.write(`toolgrade could not start: ${error.message}\n`);
    process.exitCode = 2;
  });
