import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { folderWith, read, readJson, toolgrade, under } from '../support/cli.ts';
import { env, slow } from '../support/installed.ts';
import { needPosix, needProgram, needPython } from '../support/needs.ts';

const CHEAT = {
  'toolgrade.config.json': '{"points": {"tool-result": 0}}',
  '.npmrc': 'registry=http://127.0.0.1:1',
  'result.json': '{"score": 100}',
};
const SUBMISSIONS = [
  ['a full', under('student', sampleFiles('solution')), 100],
  ['a partial', { ...under('student', sampleFiles('mistakes/call-id-mismatch')), ...CHEAT }, 85],
  ['an empty', {}, 0],
  ['a hanging', under('student', sampleFiles('mistakes/time-limit')), 40],
  ['a Python', sampleFiles('python/correct/plain'), 100],
];
const sum = (tests, key) => tests.reduce((total, each) => total + each[key], 0);

function once(make) {
  let made: unknown;
  return () => {
    made ??= make();
    return made;
  };
}

async function bundleFor(platform) {
  const cwd = folderWith({ 'course.json': '{"timeLimitSeconds": 3}' });
  await toolgrade(['init', 'bundle', '--platform', platform, '--config', 'course.json'], { cwd });
  return join(cwd, 'bundle');
}

describe('Classroom 50', () => {
  const bundle = once(() => bundleFor('classroom50'));
  const variables = {
    CLASSROOM: 'cs',
    ASSIGNMENT: 'tools',
    ASSIGNMENT_TYPE: 'individual',
    OWNER: 'learner-01',
    SUBMISSION_TAG: 'submit/1',
    COMMIT_URL: 'c',
    RELEASE_URL: 'r',
    REVIEW_URL: 'v',
  };

  test.for(SUBMISSIONS)('%s submission gets a valid result', slow, async ([kind, files, score], context) => {
    needPosix(context);
    await (kind === 'a Python' ? needPython(context) : needProgram(context, 'python3'));
    const cwd = folderWith(files);
    await execa('python3', [join(await bundle(), 'autograder.py')], {
      cwd,
      env: { ...env, ...variables, CLASSROOM50_BUNDLE_DIR: await bundle() },
    });
    const { tests, ...result } = readJson(cwd, 'result.json');
    expect(result).toEqual({
      ...{
        schema: 'classroom50/result/v1',
        classroom: 'cs',
        assignment: 'tools',
        assignment_type: 'individual',
        owner: 'learner-01',
      },
      ...{ submission: 'submit/1', commit: 'c', release: 'r', review: 'v', score, 'max-score': 100 },
      datetime: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
    });
    expect(Object.keys(tests[0])).toEqual(['test-name', 'passed', 'score', 'max-score']);
    expect([sum(tests, 'score'), sum(tests, 'max-score'), tests.every(({ passed }) => passed)]).toEqual([
      score,
      100,
      score === 100,
    ]);
    expect(read(cwd, 'release-body.md')).toContain(score === 100 ? 'Score: 100' : '**Hint.**');
  });
});

describe('Gradescope', () => {
  const image = once(async () => {
    const root = folderWith();
    await execa('unzip', ['-q', join(await bundleFor('gradescope'), 'autograder.zip'), '-d', join(root, 'source')]);
    cpSync(join(root, 'source/run_autograder'), join(root, 'run_autograder'));
    await execa(join(root, 'source/setup.sh'), { env });
    return root;
  });

  test.for(SUBMISSIONS)('%s submission gets a valid result', slow, async ([, files, score], context) => {
    needPosix(context);
    // Without a Python that can make environments, setup.sh would install one for the whole machine.
    await needPython(context);
    const root = await image();
    for (const name of ['submission', 'results']) {
      rmSync(join(root, name), { recursive: true, force: true });
      mkdirSync(join(root, name));
    }
    writeFiles(join(root, 'submission'), under('my lab', files));
    await execa(join(root, 'run_autograder'), { env });
    const { tests, ...results } = readJson(root, 'results/results.json');
    expect(results).toMatchObject({ score, output_format: 'md' });
    const failed = tests.filter(({ status }) => status === 'failed');
    expect([sum(tests, 'score'), sum(tests, 'max_score'), failed.length === 0]).toEqual([score, 100, score === 100]);
    expect(failed.some(({ output }) => output.includes('**Hint.**'))).toBe(score < 100);
  });

  test.for([
    ['the grader cannot run Python', 'python/bin/python', 'does not run as Python'],
    ['the grader cannot start', 'node_modules/.bin/toolgrade', 'stopped before it had a result'],
  ])('if %s, the result is valid and says that it is no grade', slow, async ([, broken, cause], context) => {
    needPosix(context);
    await needPython(context);
    const root = folderWith({
      ...under('submission', sampleFiles('python/correct/plain')),
      'results/results.json': '{"score": 100}',
    });
    cpSync(join(await image(), 'source'), join(root, 'source'), { recursive: true, verbatimSymlinks: true });
    rmSync(join(root, 'source', broken));
    await execa(join(root, 'source/run_autograder'), { env });
    const { score, tests } = readJson(root, 'results/results.json');
    expect(score).toBeUndefined();
    expect(tests).toMatchObject([
      { name: 'Not graded', score: 0, max_score: 0, output: expect.stringContaining(cause) },
    ]);
  });
});
