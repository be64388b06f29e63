// Bundles the command line, the engine, the built-in labs and their libraries for start.cjs.
const { readFileSync } = require('node:fs');
const { dirname, extname, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { build, transform } = require('esbuild');

/**
 * In the bundle, each of the grader's files still knows where it is.
 * @type {import('esbuild').Plugin}
 */
const keepingPlaces = {
  name: 'places',
  setup(builder) {
    // The launcher has loaded this already.
    builder.onResolve({ filter: /\/base\/cache\.cjs$/ }, () => ({
      path: require.resolve('../base/cache.cjs'),
      external: true,
    }));
    builder.onLoad({ filter: /[\\/](graders|checks)[\\/].*\.[jt]s$/ }, async ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes('import.meta.url')) return undefined;
      const define = { 'import.meta.url': JSON.stringify(pathToFileURL(path).href) };
      return { contents: (await transform(source, { define, loader: 'ts', sourcefile: path })).code };
    });
  },
};

/**
 * The source of a function that takes `require` and runs `main`, and the files that it was made from.
 * @param {string} main
 */
async function bundleProgram(main) {
  const folder = dirname(main);
  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    entryPoints: [main],
    // It finds its binary from its own files.
    external: ['esbuild'],
    // A lab imports the engine by its public name, which must mean these very files, built or not.
    alias: {
      'toolgrade/authoring': `../authoring/index${extname(main)}`,
      'toolgrade/diagnoses': `../authoring/diagnoses${extname(main)}`,
    },
    tsconfigRaw: '{}',
    plugins: [keepingPlaces],
    bundle: true,
    write: false,
    metafile: true,
    format: 'cjs',
    platform: 'node',
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    lineLimit: 160,
    legalComments: 'none',
    logLevel: 'silent',
  });
  return {
    source: `((require) => { "use strict";\n${outputFiles[0]?.text.replace(/^#!.*/, '')}\n})`,
    inputs: [__filename, ...Object.keys(metafile.inputs).map((path) => resolve(folder, path))],
  };
}

module.exports = { bundleProgram };
