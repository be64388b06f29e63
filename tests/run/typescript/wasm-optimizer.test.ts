import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../../graders/base/package.ts';
import { listen } from '../../support/servers.ts';

const source = readFileSync(packagePath('graders/run/typescript/driver/wasm-optimizer.ts'), 'utf8');

/** Runs `setup` and then 100 requests in a new process. V8 prints a line for each WebAssembly function it compiles. */
async function outputAfter(setup: string): Promise<string> {
  const host = await listen((_, response) => response.end('ok'));
  const input = `${transformSync(source, { loader: 'ts' }).code}
    import { cachedDataVersionTag } from 'node:v8';
    const before = cachedDataVersionTag();
    ${setup}
    for (let i = 0; i < 100; i++) await (await fetch('http://${host}')).text();
    console.log('cached code is accepted:', cachedDataVersionTag() === before);`;
  return (await execa(process.execPath, ['--trace-wasm-compilation-times', '--input-type=module'], { input })).stdout;
}

test("by default, V8 optimizes fetch's HTTP parser", async () => {
  expect(await outputAfter('')).toContain('TurboFan');
});

test('with the optimizer disabled, only the baseline compiler runs, and cached code is still accepted', async () => {
  const output = await outputAfter('disableWasmOptimizer();');
  expect(output).toContain('Liftoff');
  expect(output).not.toContain('TurboFan');
  expect(output).toContain('cached code is accepted: true');
});
