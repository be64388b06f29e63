#!/usr/bin/env node
// Runs the `toolgrade` command from a checkout's sources, with no build step. The sources are bundled, and the bundle is
// cached until one of them changes. An installed package runs dist/graders/cli/start.cjs, which the build bundles.
const { join } = require('node:path');
const { compileFunction } = require('node:vm');
const { CacheEntry } = require('../base/cache.cjs');

async function currentBundle() {
  const cache = new CacheEntry(__filename, 'the command line');
  const [cached] = cache.read() ?? [];
  if (cached) return cached.toString();
  const { code, inputs } = await require('./bundle-cli.cjs').bundleCli(join(__dirname, 'main.ts'));
  cache.write([Buffer.from(code)], inputs);
  return code;
}

currentBundle()
  .then((code) => compileFunction(code, ['require', '__filename'], { filename: 'toolgrade-cli' })(require, __filename))
  .catch((error) => {
    process.stderr.write(`toolgrade could not start: ${error.message}\n`);
    process.exitCode = 2;
  });
