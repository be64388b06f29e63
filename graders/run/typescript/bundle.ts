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
import { type Submission, textOf } from '../../submission/submission.ts';
import type { Unit } from '../language.ts';
import { type Place, type StopCause, type Stopped, stopped } from '../outcome.ts';
import { explainThrown } from './explain.ts';
import { vendor } from './kit.ts';
import { findModule } from './resolve.ts';

/** With `toolsFile`, that module is evaluated and its registry watched before `file` loads. */
export async function bundle(submission: Submission, file: string, toolsFile?: string): Promise<Unit> {
  if (!submission.files.has(file))
    return { file, failure: stopped('missing-file', `there is no ${file}`, { where: { file } }) };
  const paths = [...submission.files.keys()];
  try {
    const { outputFiles } = await build({
      stdin: { contents: 'import "glue:link";' },
      plugins: [fromSubmission(submission, glue(file, toolsFile), paths)],
      ...{ bundle: true, write: false, outfile: 'bundle.js', sourcemap: 'external', sourcesContent: false },
      ...{ format: 'esm', platform: 'node', target: `node${process.versions.node}`, logLevel: 'silent' },
      supported: { 'dynamic-import': false },
      tsconfigRaw: '{}',
      treeShaking: false,
    });
    const [map = '', code = ''] = outputFiles.map((output) => output.text);
    const locate = locator(map, submission);
    return {
      file,
      module: { file, paths, code: instrumented(code) },
      locate,
      explain: (thrown) => explainThrown(thrown, locate(thrown.stack)),
    };
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    return { file, failure: explainBuild(first, submission) };
  }
}

/**
 * What only the bundled text allows. The registry is watched from its birth, so that a copy taken in its own file is
 * seen, and the dispatcher's binding is given the function that follows it.
 */
const instrumented = (code: string): string =>
  code
    .replace(/^var REGISTRY = /m, '$&__toolgrade.registry = ')
    .replace(/^ *__toolgrade\.follow\(([\w$]+)\);$/m, '$1 = $&');

/** `expose` runs first and hands over a getter, so that the exports can be reached even if a demo call then throws. */
function glue(file: string, toolsFile: string | undefined): Record<string, string> {
  const quoted = (path: string): string => JSON.stringify(`./${path}`);
  return {
    link: `import "glue:expose"; import "glue:watch"; import * as __subject from ${quoted(file)};
      export function __exports() { return __subject; }`,
    expose: 'import { __exports } from "glue:link"; __toolgrade.expose(__exports);',
    watch: toolsFile
      ? `import * as __tools from ${quoted(toolsFile)}; __toolgrade.watch(__tools); __toolgrade.follow(__tools.runTool);`
      : '',
  };
}

function fromSubmission(submission: Submission, glued: Record<string, string>, paths: string[]): Plugin {
  async function resolve({ path, importer, namespace, kind }: OnResolveArgs): Promise<OnResolveResult> {
    const isOurs = namespace !== 'student';
    if (isOurs && path.startsWith('glue:')) return { namespace: 'glue', path: path.slice('glue:'.length) };
    if (isBuiltin(path) || namespace === 'package') return { namespace: 'host', path };

    const isPath = /^([./]|file:|[a-z]:[\\/])/i.test(path);
    if (isPath) {
      const inside = posix.join('student', isOurs ? '' : posix.dirname(importer), path);
      const found = path.startsWith('.') && inside.startsWith('student/') && findModule(submission, inside.slice(8));
      if (found) return { namespace: 'student', path: found };
    } else if (await vendor(path)) return { namespace: kind === 'require-call' ? 'host' : 'package', path };

    // An import that is only reached at run time may be guarded, so it fails then.
    if (kind !== 'import-statement') return { namespace: 'absent', path };
    const text = isPath
      ? `${path} is not a file of the submission`
      : `the package ${path} is not one that the lab provides`;
    return { errors: [{ text, detail: isPath ? 'bad-import' : 'unknown-package' }] };
  }

  async function load(namespace: string, path: string): Promise<string> {
    const name = JSON.stringify(path);
    if (namespace === 'glue') return glued[path] ?? '';
    if (namespace === 'host') return `module.exports = __toolgrade.require(${name});`;
    if (namespace === 'absent') return `throw new Error("Cannot find module " + ${name});`;
    // Through this step a default import means the same in `.mts` as in `.ts`.
    if (namespace === 'package') return `export * from ${name}; export { default } from ${name};`;
    const source = textOf(submission.files.get(path) ?? new Uint8Array());
    // The bundler does not follow a `require` that the file makes for itself.
    if (source.includes('createRequire'))
      for (const [, quoted = ''] of source.matchAll(/\(\s*['"`]([@\w./-]+)['"`]\s*\)/g)) await vendor(quoted);
    return source.replace(/^#!.*/, '').replace(/\bimport\.meta\b/g, `__toolgrade.meta(${paths.indexOf(path)})`);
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

/** Finds the innermost frame of a stack that is in the learner's own files. */
function locator(map: string, { files }: Submission): (stack: string) => Place | undefined {
  let sourceMap: SourceMap | undefined;
  return (stack) => {
    sourceMap ??= new SourceMap(JSON.parse(map));
    for (const [, line, column] of stack.matchAll(/toolgrade-bundle:(\d+):(\d+)/g)) {
      const origin = sourceMap.findEntry(Number(line) - 1, Number(column) - 1);
      if (!('originalSource' in origin)) continue;
      const file = unprefixed(unescapePath(origin.originalSource));
      if (files.has(file)) return { file, line: origin.originalLine + 1 };
    }
    return undefined;
  };
}
