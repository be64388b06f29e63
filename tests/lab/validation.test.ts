// A slip in a lab module is reported, and never becomes a score.
import { expect, test } from 'vitest';
import { CALL, gradeWith, labWith, MAIN } from './support.ts';

test.for([
  ["() => ({ status: 'passed', points: 500 })", 'cannot give points'],
  ['({ run }) => a.partial(1.5, wrong(run))', 'share must be a number from 0 to 1'],
  ["({ run }) => ({ ...wrong(run), hnit: '' })", 'hnit'],
  ['() => false', 'must return a finding'],
])('the judge %s is an error, and gives no score', async ([judge, words]) => {
  const { result, checks } = await gradeWith(labWith(CALL, judge), MAIN);
  expect([result.score, checks.only.message]).toEqual([null, expect.stringContaining(words)]);
});

test.for([
  ["{ call: 'main', args: [], modle: {} }", /lab\.ts:\d+.*modle.*model/],
  [
    "{ call: 'main', args: [], model: { turns: [{ status: 200 }] } }",
    /turns\[0\]\.status must be a whole number from 400/,
  ],
  ["{ call: 'main', args: [], model: { turns: ['Hi'] } }", /must be written as \{ text/],
  ["{ call: 'main', args: [], mostRequests: 101 }", /mostRequests must be a whole number from 1 to 100, and is 101/],
  ["{ call: 'main', args: [], seconds: a.oneOf([1, 2, -3, 4]) }", /seconds must be a number from 0 to 600, and is -3/],
  ["{ call: 'main', args: [], servers: { 'http://localhost': 'down' } }", /a host and port/],
  ["{ test: 'main', files: { 'test_main.py': '' } }", /no test file for typescript/],
])('the case %s is refused when the lab loads', async ([testCase, pattern]) => {
  expect(await gradeWith(labWith(testCase), MAIN)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(pattern),
  });
});

test('a misspelt placeholder in a judge gives no score, and a report shows the planted word', async () => {
  const gradeLooking = (name) =>
    gradeWith(
      labWith(
        "{ call: 'main', args: [a.planted('fact')] }",
        `({ run }) => run.planted[a.planted('${name}')] && wrong(run)`,
      ),
      MAIN,
    );
  expect((await gradeLooking('facts')).checks.only.message).toContain("planted('facts') is not in this case");
  expect((await gradeLooking('fact')).checks.only.input).toMatch(/^main\("[a-z]{12}"\)$/);
});
