// Bundles one of the learner's files into the body of a function, so that calling it again gives fresh modules.
// Every file comes from the submission in memory: the bundler is never allowed to look at the disk.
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
import { isCode, type Submission, textOf } from '../../submission/submission.ts';
import type { Program, Unit } from '../language.ts';
import { type Frame, type Place, type StopCause, type Stopped, stopped } from '../outcome.ts';
import type { SpyOrder } from '../protocol.ts';
import { LOOK_UP, withComputedImports } from './computed-imports.ts';
import { explainThrown } from './explain.ts';
import { instrumented } from './instrument.ts';
import { findModule } from './resolve.ts';

export interface Bundling extends Pick<Program, 'filesUsed' | 'requireCalls'> {
  submission: Submission;
  /** Puts a package where the driver will find it. False if learners may not import it. */
  vendor(specifier: string): Promise<boolean>;
  /** The files that a computed `import()` may reach. */
  importable(): Promise<string[]>;
}

const MAX_FRAMES = 8;
const MAX_IMPORTABLE = 100;

/** Each spied export's module is evaluated, and the export wrapped, before `file` loads. A gap in `spies` is left out. */
export async function bundle(bundling: Bundling, file: string, spies: (SpyOrder | undefined)[]): Promise<Unit> {
  const { submission } = bundling;
  try {
    const { outputFiles } = await build({
      stdin: { contents: 'import "glue:link";' },
      plugins: [fromSubmission(bundling, glue(file, spies))],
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
    const placeAt = locator(map, submission);
    const metaAt = (line: number, column: number): string =>
      `__toolgrade.meta(${JSON.stringify(placeAt(line, column)?.file ?? file)})`;
    const framesOf = (stack: string): Frame[] =>
      [...stack.matchAll(/^ +at (?:async )?(?:(\S{1,100}) .{0,100}?)?toolgrade-bundle:(\d+):(\d+)/gm)]
        .flatMap(([, name, line, column]) => {
          const place = placeAt(Number(line), Number(column));
          return place && !name?.startsWith(LOOK_UP) ? { ...place, name: name?.split('.').at(-1) } : [];
        })
        .slice(0, MAX_FRAMES);
    return {
      file,
      module: { file, code: instrumented(code, metaAt) },
      framesOf,
      explain: (thrown) => explainThrown(thrown, framesOf(thrown.stack)),
    };
  } catch (error) {
    const { errors = [] } = error as Partial<BuildFailure>;
    // An error of the plugin's own, such as a full disk, is no fault of the learner's.
    const ours = errors.find(({ detail }) => detail instanceof Error)?.detail;
    if (ours || !errors[0]) throw ours ?? error;
    return { file, failure: explainBuild(errors[0], submission) };
  }
}

/** The files that bundle. A broken one is left out, so that it fails only a program that asks for it. */
export async function soundFiles({ submission, vendor }: Bundling): Promise<string[]> {
  const trial: Bundling = { submission, vendor, filesUsed: new Set(), requireCalls: [], importable: async () => [] };
  const files = [...submission.files.keys()]
    .filter((file) => isCode(file) && loaderOf(file) !== 'text')
    .slice(0, MAX_IMPORTABLE);
  const units = await Promise.all(files.map((file) => bundle(trial, file, [])));
  return units.flatMap((unit) => ('failure' in unit ? [] : unit.file));
}

/** `expose` runs first and hands over a getter, so that the exports can be reached even if a demo call then throws. */
function glue(file: string, spies: (SpyOrder | undefined)[]): Record<string, string> {
  const quoted = (path: string): string => JSON.stringify(`./${path}`);
  const spying = spies.map((spy, index) =>
    spy
      ? `import * as __${index} from ${quoted(spy.file)}; __toolgrade.spy(${index}, __${index}[${JSON.stringify(spy.symbol)}]);`
      : '',
  );
  return {
    link: `import "glue:expose"; import "glue:spy"; import * as __subject from ${quoted(file)};
      export function __exports() { return __subject; }`,
    expose: 'import { __exports } from "glue:link"; __toolgrade.expose(__exports);',
    spy: spying.join('\n'),
  };
}

function fromSubmission(
  { submission, vendor, importable, filesUsed, requireCalls }: Bundling,
  glued: Record<string, string>,
): Plugin {
  async function resolve({ path, importer, namespace, kind }: OnResolveArgs): Promise<OnResolveResult> {
    const isOurs = namespace !== 'student';
    if (isOurs && path.startsWith('glue:')) return { namespace: 'glue', path: path.slice('glue:'.length) };
    if (!isOurs && kind === 'require-call') requireCalls.push({ file: importer });
    if (isBuiltin(path) || namespace === 'package') return { namespace: 'host', path };

    const isPath = /^([./]|file:|[a-z]:[\\/])/i.test(path);
    if (isPath) {
      const inside = posix.join('student', isOurs ? '' : posix.dirname(importer), path);
      const found = path.startsWith('.') && inside.startsWith('student/') && findModule(submission, inside.slice(8));
      if (found) return { namespace: 'student', path: found };
    } else if (await vendor(path)) return { namespace: kind === 'require-call' ? 'host' : 'package', path };

    // An import that is only reached at run time may be guarded, so it fails then.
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
    if (namespace === 'glue') return glued[path] ?? '';
    if (namespace === 'host') return `module.exports = __toolgrade.require(${name});`;
    if (namespace === 'absent') return `throw new Error("Cannot find module " + ${name});`;
    // Through this step a default import means the same in `.mts` as in `.ts`.
    if (namespace === 'package') return `export * from ${name}; export { default } from ${name};`;
    filesUsed.add(path);
    const source = textOf(submission.files.get(path));
    // The bundler does not follow a `require` that the file makes for itself.
    if (source.includes('createRequire'))
      for (const [, quoted = ''] of source.matchAll(/\(\s*['"`]([@\w./-]+)['"`]\s*\)/g)) await vendor(quoted);
    return (await withComputedImports(path, source, loaderOf(path), { files: importable, vendor })) ?? source;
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

const unprefixed = (text: string): string => text.replaceAll('student:', '');

function explainBuild({ text, location, detail }: Message, { files }: Submission): Stopped {
  const file = unprefixed(location?.file ?? '');
  const where = files.has(file) ? { file, line: location?.line } : undefined;
  const cause: StopCause = typeof detail === 'string' ? (detail as StopCause) : 'syntax-error';
  return stopped(text.startsWith('No matching export') ? 'missing-export' : cause, unprefixed(text), { where });
}

/** The place in the learner's own files that a line and column of the bundle came from. */
function locator(map: string, { files }: Submission): (line: number, column: number) => Place | undefined {
  let sourceMap: SourceMap | undefined;
  return (line, column) => {
    sourceMap ??= new SourceMap(JSON.parse(map));
    const origin = sourceMap.findEntry(line - 1, column - 1);
    if (!('originalSource' in origin)) return undefined;
    const file = unprefixed(unescapePath(origin.originalSource));
    return files.has(file) ? { file, line: origin.originalLine + 1 } : undefined;
  };
}
