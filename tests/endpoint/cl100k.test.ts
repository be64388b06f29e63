import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { countTokens as reference } from 'gpt-tokenizer/encoding/cl100k_base';
import { expect, test } from 'vitest';
import { packagePath } from '../../graders/base/package.ts';
import { countTokens } from '../../graders/endpoint/cl100k.ts';

function expectSame(text: string): void {
  expect(countTokens(text), text).toBe(reference(text, { disallowedSpecial: new Set() }));
}

test('counts prose, code and JSON as gpt-tokenizer does', () => {
  for (const file of ['README.md', 'graders/endpoint/cl100k.ts', 'result.schema.json']) {
    expectSame(readFileSync(packagePath(file), 'utf8'));
  }
});

test('counts odd text as gpt-tokenizer does', () => {
  const pieces = [
    "'s",
    "'LL",
    "'Re",
    ' ',
    '\t',
    '\r\n',
    '\u00a0',
    '\u0085',
    '\ufeff',
    '\ud83d',
    'x'.repeat(37),
    '2024',
  ];
  const words = ['東京', 'Reykjavík', 'погода', '🌧️', '°C', '{"a":', '<|endoftext|>'];
  const unit = fc.oneof(fc.constantFrom(...pieces, ...words), fc.string({ maxLength: 4 }));
  fc.assert(fc.property(fc.string({ unit, maxLength: 30, size: 'max' }), expectSame), { seed: 1, numRuns: 1000 });
});
