// Writes V8's code cache for one bundled package. V8 accepts a cache only from a process that has the same flags, so the
// grader does not make it itself: it runs this file with the flags that it gives the driver.
const { readFileSync, writeFileSync } = require('node:fs');
const { runInThisContext, Script } = require('node:vm');

/**
 * @param {string} path The package's file, without `.js`. The cache is written beside it.
 * @param {string} warmUpSource For an SDK, a function that sends it a request. V8 compiles a function when it is first
 *   called, so this puts the request code into the cache. Other packages are not run.
 */
async function writeCodeCache(path, warmUpSource) {
  const script = new Script(readFileSync(`${path}.js`, 'utf8'));
  if (warmUpSource)
    await runInThisContext(warmUpSource)(script.runInThisContext()(require, {}), async () => Response.json({}));
  writeFileSync(`${path}.cache`, script.createCachedData());
}

void writeCodeCache(process.argv[2] ?? '', process.argv[3] ?? '');
