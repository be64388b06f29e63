// A rewrite that keeps a program's meaning must move no verdict. The samples and the rewrites are drawn from a seed.
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sampleFiles, sampleNamed, samplesIn } from '../../../fixtures/samples.ts';
import { needPython } from '../../support/needs.ts';
import { gradeFiles } from '../../support/samples.ts';

const inEach = (extension, change) => (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, name.endsWith(extension) ? change(text) : text]),
  );
const compiled = (options) => inEach('.ts', (text) => transformSync(text, { loader: 'ts', ...options }).code);

const TYPESCRIPT = {
  reformatted: compiled({ minifyWhitespace: true }),
  'locals renamed': compiled({ format: 'esm', minifyIdentifiers: true }),
  'logging added': inEach('.ts', (text) =>
    text.replace(/^ +return /gm, "console.log('temperature: 75, error at 12:30');$&"),
  ),
  'helper moved': (files) => ({
    ...files,
    'lib/send.ts': 'export const send = (...args) => fetch(...args);',
    'roundtrip-ollama.ts': `import { send as fetch } from './lib/send.ts';\n${files['roundtrip-ollama.ts']}`,
  }),
};

const PYTHON = {
  reformatted: inEach('.py', (text) =>
    text.replace(/^( {4})+/gm, (indent) => '\t'.repeat(indent.length / 4)).replaceAll('\n', '\r\n'),
  ),
  'locals renamed': inEach('.py', (text) =>
    text.replace(/(?<!["'.\w])(reply|call|result|args|question)\b(?!["'])/g, 'my_$1'),
  ),
  'logging added': inEach('.py', (text) =>
    text.replace(/^([ \t]+)return /gm, '$1print("temperature: 75, error at 12:30")\n$&'),
  ),
  'another question': inEach('.py', (text) =>
    text.replace('What is the weather in Tokyo, in fahrenheit?', 'Brauche ich in Bonn einen Mantel?'),
  ),
  'helper moved': (files) => ({
    ...files,
    'sending.py': 'import requests\ndef send(*args, **keywords):\n    return requests.post(*args, **keywords)\n',
    'roundtrip_ollama.py': `from sending import send\n${files['roundtrip_ollama.py'].replaceAll('requests.post(', 'send(')}`,
  }),
};

/** A sample that hangs is slow, and one that is broken text, or lacks the file, cannot be rewritten. */
const canRewrite = (name) => {
  const { seconds, utf16, windows, expect: pinned } = sampleNamed(name);
  const hasScript = Object.keys(sampleFiles(name)).some((file) => /^roundtrip(-ollama\.ts|_ollama\.py)$/.test(file));
  return (
    hasScript &&
    !seconds &&
    !utf16 &&
    !windows &&
    !/syntax|limit|too-large/.test(Object.values(pinned.failed ?? {}).join())
  );
};

const draws = (groups, rewrites, numRuns) =>
  fc.sample(
    fc.tuple(
      fc.constantFrom(...groups.flatMap(samplesIn).filter(canRewrite)),
      fc.shuffledSubarray(Object.keys(rewrites), { minLength: 1 }),
    ),
    { seed: 9, numRuns },
  );

describe.concurrent.for([
  ['TypeScript', draws(['correct', 'mistakes'], TYPESCRIPT, 40), TYPESCRIPT],
  ['Python', draws(['python/correct', 'python/mistakes'], PYTHON, 16), PYTHON],
])('%s', ([language, drawn, rewrites]) => {
  test.for(drawn)('%s, %j', async ([name, changes], context) => {
    const python = language === 'Python' ? await needPython(context) : undefined;
    const rewritten = changes.reduce((files, change) => rewrites[change](files), sampleFiles(name));
    const { result } = await gradeFiles(rewritten, { python, timeLimitSeconds: 30 });
    const { score, bonus, failed = {} } = sampleNamed(name).expect;
    const failures = result.checks.filter(({ status }) => status === 'failed').map(({ id }) => id);
    expect([result.score, result.bonus, failures]).toEqual([score, bonus, Object.keys(failed)]);
  });
});
