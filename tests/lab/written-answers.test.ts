import { expect, test } from 'vitest';
import { gradeWith, labWith, MAIN } from './support.ts';

const LONG = 'word '.repeat(1000).trim();
test.for([
  ['the starter', '# Notes\r\n\r\n## Why?\r\n\r\n<!-- Answer here. -->\r\n', []],
  ['prose', 'Because of this.', [['', 'Because of this.']]],
  ['a numbered list', '1. **Why?** This.\n2. That.', [['', '1. **Why?** This.\n2. That.']]],
  ['a heading in a fence', '## Why?\n```\n## no\n```', [['Why?', '```\n## no\n```']]],
  ['a comment', '## Why?\n<!-- Answer here. Because. -->', [['Why?', '<!-- Answer here. Because. -->']]],
  ['a heading', '## Why? Because.', [['', 'Why? Because.']]],
  ['many long answers', `## A\n${LONG}\n`.repeat(6), Array(6).fill(['A', LONG])],
])('written answers are kept whole: %s', async ([, text, expected]) => {
  const { result } = await gradeWith(labWith("{ read: 'notes' }", undefined, "writtenAnswers: 'Your notes'"), {
    ...MAIN,
    'notes.md': text,
  });
  expect(result.sections.flatMap(({ blocks }) => blocks.map(({ title, text }) => [title, text]))).toEqual(expected);
});
