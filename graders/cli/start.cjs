#!/usr/bin/env node
// Runs the `toolgrade` command from a bundle. An installed package has the bundle that the build made. A checkout needs
// no build: its sources are bundled here, and the bundle is cached until one of them changes.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');
const { CacheEntry } = require('../base/cache.cjs');

const BUILT_BUNDLE = join(__dirname, 'bundle.cjs');
const SCRIPT_OPTIONS = { filename: 'toolgrade-cli' };

/** Returns the bundle, and the files that it was made from. */
async function currentBundle() {
  if (existsSync(BUILT_BUNDLE)) return { code: readFileSync(BUILT_BUNDLE, 'utf8'), inputs: [BUILT_BUNDLE] };
  return require('./bundle-cli.cjs').bundleCli(join(__dirname, 'main.ts'));
}

/**
 * V8 normally compiles a function when it is first called. Compiling them all at once gives a complete code cache, which
 * takes about 90 ms off a grading of one second. Node's own `enableCompileCache` needs Node 22.
 * @param {string} source
 */
function compileEveryFunction(source) {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source, SCRIPT_OPTIONS);
  setFlagsFromString('--lazy');
  return script;
}

async function loadScript() {
  const cache = new CacheEntry(__filename, 'the command line');
  const [cachedSource, cachedData] = cache.read() ?? [];
  if (cachedSource) return new Script(cachedSource.toString(), { ...SCRIPT_OPTIONS, cachedData });
  const { code, inputs } = await currentBundle();
  const source = `(function (require, __filename) {${code}\n})`;
  const script = compileEveryFunction(source);
  cache.write([Buffer.from(source), script.createCachedData()], inputs);
  return script;
}

loadScript()
  .then((script) => script.runInThisContext()(require, __filename))
  .catch((error) => {
    process.stderr.write(`toolgrade could not start: ${error.message}\n`);
    process.exitCode = 2;
  });
