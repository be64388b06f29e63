// Bundles one of the learner's files and its imports into the body of a function, so that each call of that function
// evaluates the modules again. All files come from the in-memory submission, and esbuild never reads the disk. The
// function is passed `__toolgrade` by the driver, which is the grader's code that runs it in the learner's process.
import { isBuiltin, SourceMap } from 'node:module';
import { posix } from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import {
  type BuildFailure,
  build,
  type Loader,
  type Message,
  type OnResolveArgs,
  type OnResolveResult,
  type Plugin,
} from 'esbuild';
import { decodeUtf8, isCode, type Submission } from '../../submission/submission.ts';
import type { BuildResult, Program } from '../language.ts';
import { type Place, type StackFrame, type StopCause, type StoppedOutcome, stoppedOutcome } from '../outcome.ts';
import type { SpyTarget } from '../protocol.ts';
import { IMPORT_LOOKUP_FUNCTION_NAME, rewriteComputedImports } from './computed-imports.ts';
import { explainThrown } from './explain.ts';
import { instrumentBundle } from './instrument.ts';
import { findModule, type ImportKind } from './resolve.ts';

export interface BundleContext extends Pick<Program, 'filesUsed' | 'requireCalls'> {
  submission: Submission;
  /** Makes an npm package available to the driver. Returns false if learners may not import it. */
  providePackage(specifier: string, kind: ImportKind): Promise<boolean>;
  /** The files that an `import()` with a computed name may load. */
  importableFiles(): Promise<string[]>;
}

const MAX_FRAMES = 8;
const MAX_IMPORTABLE_FILES = 100;

/**
 * Bundles `file`. Each export in `spies` is wrapped to record its calls before `file` loads. Undefined entries are
 * skipped, and are there so that the others keep their indexes.
 */
export async function bundleSubmission(
  context: BundleContext,
  file: string,
  spies: (SpyTarget | undefined)[],
): Promise<BuildResult> {
  const { submission } = context;
  const wrappers = wrapperModules(file, spies);
  try {
    const { outputFiles } = await build({
      stdin: { contents: 'import "glue:link";' },
      plugins: [submissionPlugin(context, wrappers)],
      bundle: true,
      write: false,
      outfile: 'bundle.js',
      sourcemap: 'external',
      sourcesContent: false,
      format: 'esm',
      platform: 'node',
      target: `node${process.versions.node}`,
      logLevel: 'silent',
      supported: { 'dynamic-import': false },
      tsconfigRaw: '{}',
      treeShaking: false,
    });
    const [map = '', code = ''] = outputFiles.map((output) => output.text);
    const placeAt = sourceLocator(map, submission);
    const importMetaAt = (line: number, column: number): string =>
      `__toolgrade.meta(${JSON.stringify(placeAt(line, column)?.file ?? file)})`;
    const framesOf = (stack: string): StackFrame[] =>
      [...stack.matchAll(/^ +at (?:async )?(?:(\S{1,100}) .{0,100}?)?toolgrade-bundle:(\d+):(\d+)/gm)]
        .flatMap(([, name, line, column]) => {
          const place = placeAt(Number(line), Number(column));
          return place && !name?.startsWith(IMPORT_LOOKUP_FUNCTION_NAME)
            ? { ...place, name: name?.split('.').at(-1) }
            : [];
        })
        .slice(0, MAX_FRAMES);
    return {
      file,
      module: { file, code: instrumentBundle(code, importMetaAt) },
      framesOf,
      explain: (thrown) => explainThrown(thrown, framesOf(thrown.stack)),
    };
  } catch (error) {
    const { errors = [] } = error as Partial<BuildFailure>;
    // An exception inside our plugin, such as a full disk, is not the learner's fault, so it is rethrown.
    const pluginError = errors.find(({ detail }) => detail instanceof Error)?.detail;
    if (pluginError || !errors[0]) throw pluginError ?? error;
    return { file, failure: explainBuildError(errors[0], submission) };
  }
}

/**
 * Lists the files that bundle without errors. A broken file is left out, so it fails only a program that imports it.
 */
export async function filesThatBundle({ submission, providePackage }: BundleContext): Promise<string[]> {
  const trialContext: BundleContext = {
    submission,
    providePackage,
    filesUsed: new Set(),
    requireCalls: [],
    importableFiles: async () => [],
  };
  const files = [...submission.files.keys()]
    .filter((file) => isCode(file) && loaderOf(file) !== 'text')
    .slice(0, MAX_IMPORTABLE_FILES);
  const builds = await Promise.all(files.map((file) => bundleSubmission(trialContext, file, [])));
  return builds.flatMap((built) => ('failure' in built ? [] : built.file));
}

/**
 * Generates the modules that wrap the learner's file. `expose` runs first and gives the driver a getter, so the driver
 * can read the exports even if the file's top-level code then throws.
 */
function wrapperModules(file: string, spies: (SpyTarget | undefined)[]): Record<string, string> {
  const quoted = (path: string): string => JSON.stringify(`./${path}`);
  const spyStatements = spies.map((spy, index) =>
    spy
      ? `import * as __${index} from ${quoted(spy.file)}; __toolgrade.spy(${index}, __${index}[${JSON.stringify(spy.symbol)}]);`
      : '',
  );
  return {
    link: `import "glue:expose"; import "glue:spy"; import * as __subject from ${quoted(file)};
      export function __exports() { return __subject; }`,
    expose: 'import { __exports } from "glue:link"; __toolgrade.expose(__exports);',
    spy: spyStatements.join('\n'),
  };
}

/**
 * Each module is in one of these namespaces: `student` for the learner's files, `glue` for the wrappers, `absent` for
 * one that is missing, and `import` or `require` for one that the driver loads in that way. `package` re-exports an
 * `import`.
 */
function submissionPlugin(
  { submission, providePackage, importableFiles, filesUsed, requireCalls }: BundleContext,
  wrappers: Record<string, string>,
): Plugin {
  async function resolve({ path, importer, namespace, kind }: OnResolveArgs): Promise<OnResolveResult> {
    const isGenerated = namespace !== 'student';
    if (isGenerated && path.startsWith('glue:')) return { namespace: 'glue', path: path.slice('glue:'.length) };
    const isRequire = kind === 'require-call';
    if (!isGenerated && isRequire) requireCalls.push({ file: importer });
    if (isBuiltin(path)) return { namespace: 'require', path };
    if (namespace === 'package') return { namespace: 'import', path };

    const isPath = /^([./]|file:|[a-z]:[\\/])/i.test(path);
    if (isPath) {
      const joined = posix.join('student', isGenerated ? '' : posix.dirname(importer), path);
      const isInside = path.startsWith('.') && joined.startsWith('student/');
      const found = isInside && findModule(submission, joined.slice('student/'.length));
      if (found) return { namespace: 'student', path: found };
    } else if (await providePackage(path, isRequire ? 'require' : 'import'))
      return { namespace: isRequire ? 'require' : 'package', path };

    // An `import()` or `require()` may be inside a `try` block, so a missing module fails at run time, not at build
    // time.
    if (kind !== 'import-statement') return { namespace: 'absent', path };
    if (!isPath && !findModule(submission, path)) {
      return { errors: [{ text: `the package ${path} is not one that the lab provides`, detail: 'unknown-package' }] };
    }
    const text = isPath
      ? `${path} is not a file of the submission`
      : `${path} is read as a package, since it does not begin with ./`;
    return { errors: [{ text, detail: 'bad-import' }] };
  }

  async function load(namespace: string, path: string): Promise<string> {
    const name = JSON.stringify(path);
    if (namespace === 'glue') return wrappers[path] ?? '';
    if (namespace === 'import' || namespace === 'require')
      return `module.exports = __toolgrade.load(${name}, '${namespace}');`;
    if (namespace === 'absent') return `throw new Error("Cannot find module " + ${name});`;
    // Re-exporting the package makes a default import behave the same in `.mts` files as in `.ts` files.
    if (namespace === 'package') return `export * from ${name}; export { default } from ${name};`;
    filesUsed.add(path);
    const source = decodeUtf8(submission.files.get(path));
    // esbuild does not follow a `require` made with `createRequire`, so any string argument may name a needed package.
    if (source.includes('createRequire'))
      for (const [, quoted = ''] of source.matchAll(/\(\s*['"`]([@\w./-]+)['"`]\s*\)/g))
        await providePackage(quoted, 'require');
    return (
      (await rewriteComputedImports(path, source, loaderOf(path), { files: importableFiles, providePackage })) ?? source
    );
  }

  return {
    name: 'submission',
    setup(builder) {
      builder.onResolve({ filter: /^/ }, resolve);
      builder.onLoad({ filter: /^/ }, async ({ namespace, path }) => ({
        contents: await load(namespace, path),
        loader: namespace === 'student' ? loaderOf(path) : 'js',
      }));
    },
  };
}

const loaderOf = (path: string): Loader =>
  (/\.[cm]?([jt]sx?|json)$/i.exec(path)?.[1]?.toLowerCase() ?? 'text') as Loader;

const stripNamespace = (text: string): string => text.replaceAll('student:', '');

function explainBuildError({ text, location, detail }: Message, { files }: Pick<Submission, 'files'>): StoppedOutcome {
  const file = stripNamespace(location?.file ?? '');
  const where = files.has(file) ? { file, line: location?.line } : undefined;
  const cause: StopCause = typeof detail === 'string' ? (detail as StopCause) : 'syntax-error';
  return stoppedOutcome(text.startsWith('No matching export') ? 'missing-export' : cause, stripNamespace(text), {
    where,
  });
}

/** Returns a function that maps a line and column of the bundle back to a line in one of the learner's files. */
function sourceLocator(
  map: string,
  { files }: Pick<Submission, 'files'>,
): (line: number, column: number) => Place | undefined {
  let sourceMap: SourceMap | undefined;
  return (line, column) => {
    sourceMap ??= new SourceMap(JSON.parse(map));
    const origin = sourceMap.findEntry(line - 1, column - 1);
    if (!('originalSource' in origin)) return undefined;
    const file = stripNamespace(unescapePath(origin.originalSource));
    return files.has(file) ? { file, line: origin.originalLine + 1 } : undefined;
  };
}
