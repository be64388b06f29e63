// A rewrite that keeps a program's meaning must not change its verdict.
import { createHash } from 'node:crypto';
import { type TransformOptions, transformSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { type Files, sampleFiles, sampleNamed, samplesIn } from '../../../fixtures/samples.ts';
import { needPython } from '../../support/needs.ts';
import { gradeFiles } from '../../support/samples.ts';

interface Rewrite {
  name: string;
  /** The rewrite is drawn only for samples whose Ollama round-trip matches this. */
  appliesTo?: RegExp;
  apply(files: Files): Files;
}

const inEach =
  (extension: string, change: (text: string) => string) =>
  (files: Files): Files =>
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name, name.endsWith(extension) ? change(text) : text]),
    );

/** Compiling always reprints a file, so the file is replaced only if `option` itself makes a difference. */
const compiledWith = (option: 'minifyWhitespace' | 'minifyIdentifiers', format?: TransformOptions['format']) =>
  inEach('.ts', (text) => {
    const compile = (isOn: boolean): string => transformSync(text, { loader: 'ts', format, [option]: isOn }).code;
    try {
      return compile(true) === compile(false) ? text : compile(true);
    } catch {
      // A sample may hold a file with a syntax error that nothing imports, as `correct/tools-discovered` does.
      return text;
    }
  });

// Rewrites are applied in the order listed, so that none removes the text that a later one looks for.
const TYPESCRIPT: Rewrite[] = [
  {
    name: 'helper moved',
    appliesTo: /\bawait fetch\(/,
    apply: (files) => ({
      ...files,
      'lib/send.ts': 'export const send = (...args) => fetch(...args);',
      'roundtrip-ollama.ts': `import { send as fetch } from './lib/send.ts';\n${files['roundtrip-ollama.ts']}`,
    }),
  },
  {
    name: 'logging added',
    appliesTo: /^ +return /m,
    apply: inEach('.ts', (text) => text.replace(/^ +return /gm, "console.log('temperature: 75, error at 12:30');$&")),
  },
  // Renaming changes the meaning of a program that looks up a name with `eval`.
  { name: 'locals renamed', appliesTo: /^(?!.*\beval\()/s, apply: compiledWith('minifyIdentifiers', 'esm') },
  { name: 'reformatted', apply: compiledWith('minifyWhitespace') },
];

const PYTHON_LOCALS = /(?<!["'.\w])(reply|call|result|args|question)\b(?!["'])/;
const QUESTION = /What is the weather in Tokyo, in fahrenheit\?/;

const PYTHON: Rewrite[] = [
  {
    name: 'helper moved',
    appliesTo: /requests\.post\(/,
    apply: (files) => ({
      ...files,
      'sending.py': 'import requests\ndef send(*args, **keywords):\n    return requests.post(*args, **keywords)\n',
      'roundtrip_ollama.py': `from sending import send\n${files['roundtrip_ollama.py'].replaceAll('requests.post(', 'send(')}`,
    }),
  },
  {
    name: 'another question',
    appliesTo: QUESTION,
    apply: inEach('.py', (text) => text.replace(QUESTION, 'Brauche ich in Bonn einen Mantel?')),
  },
  {
    name: 'logging added',
    appliesTo: /^[ \t]+return /m,
    apply: inEach('.py', (text) =>
      text.replace(/^([ \t]+)return /gm, '$1print("temperature: 75, error at 12:30")\n$&'),
    ),
  },
  {
    name: 'locals renamed',
    appliesTo: PYTHON_LOCALS,
    apply: inEach('.py', (text) => text.replace(new RegExp(PYTHON_LOCALS, 'g'), 'my_$1')),
  },
  {
    name: 'reformatted',
    apply: inEach('.py', (text) =>
      text.replace(/^( {4})+/gm, (indent) => '\t'.repeat(indent.length / 4)).replaceAll('\n', '\r\n'),
    ),
  },
];

/** True for about `share` of all keys. It depends on the key alone, so adding a sample changes no other draw. */
const isDrawn = (key: string, share: number): boolean =>
  createHash('sha256').update(key).digest().readUInt16BE() < share * 2 ** 16;

/** A sample that hangs is too slow, and one with a syntax error or an unusual encoding cannot be rewritten. */
function canRewrite(sample: string): boolean {
  const { seconds, utf16, windows, expect: expected } = sampleNamed(sample);
  return !seconds && !utf16 && !windows && !/syntax|limit|too-large/.test(Object.values(expected.failed ?? {}).join());
}

/** About an eighth of the samples, each with about two thirds of the rewrites that apply to it. */
const drawsFrom = (groups: string[], file: string, rewrites: Rewrite[]): [string, string[]][] =>
  groups
    .flatMap(samplesIn)
    .filter((sample) => isDrawn(sample, 1 / 8) && canRewrite(sample) && file in sampleFiles(sample))
    .map((sample): [string, string[]] => [
      sample,
      rewrites
        .filter(({ appliesTo }) => appliesTo?.test(sampleFiles(sample)[file]) ?? true)
        .map(({ name }) => name)
        .filter((name) => isDrawn(`${sample} ${name}`, 2 / 3)),
    ])
    .filter(([, names]) => names.length > 0);

describe.concurrent.for([
  ['TypeScript', TYPESCRIPT, drawsFrom(['correct', 'mistakes'], 'roundtrip-ollama.ts', TYPESCRIPT)],
  ['Python', PYTHON, drawsFrom(['python/correct', 'python/mistakes'], 'roundtrip_ollama.py', PYTHON)],
] as const)('%s', ([language, rewrites, draws]) => {
  test('every rewrite is drawn for some sample', () => {
    expect(new Set(draws.flatMap(([, names]) => names))).toEqual(new Set(rewrites.map(({ name }) => name)));
  });

  test.for(draws)('%s, %j', async ([sample, names], context) => {
    const python = language === 'Python' ? await needPython(context) : undefined;
    let files = sampleFiles(sample);
    for (const { name, apply } of rewrites.filter((rewrite) => names.includes(rewrite.name))) {
      const rewritten = apply(files);
      expect(rewritten, `"${name}" must change something`).not.toEqual(files);
      files = rewritten;
    }
    const { result } = await gradeFiles(files, { python, timeLimitSeconds: 30 });
    const { score, bonus, failed = {} } = sampleNamed(sample).expect;
    const failures = result.checks.filter(({ status }) => status === 'failed').map(({ id }) => id);
    expect([result.score, result.bonus, failures]).toEqual([score, bonus, Object.keys(failed)]);
  });
});
