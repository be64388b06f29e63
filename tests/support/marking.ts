// Runs `toolgrade mark` through the real command line, on a small class that is graded once and then copied.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { lazy } from '../../graders/base/lazy.ts';
import { good, runClass, wrongId, zipOf } from './class.ts';
import { folderWith, toolgrade, trustFlags, under } from './cli.ts';

export const MARKUP = '</script><img src=x onerror=alert(1)>';
export const CLASS_ARGS = ['download', '--jobs', '1', '--roster', 'roster.csv', '--gradebook', 'export.csv'];

const NAMES = ['Learner A', 'Learner B', MARKUP, 'Learner D', 'Learner E', 'Learner F', 'Learner G'];

/** 2 is late, 3 is in a team with 7, 4's work does not load, 5 has a better part, and 6 handed in nothing. */
const gradedClass = lazy(async () => {
  const cwd = folderWith({
    'download/learnera_1_91_lab.zip': zipOf(good),
    'download/learnerb_LATE_2_92_lab.zip': zipOf(wrongId),
    'download/red_3_93_lab.zip': zipOf({ ...wrongId, 'reflection.md': `${wrongId['reflection.md']}\n${MARKUP}\n` }),
    'download/learnerd_4_94_lab.zip': zipOf(sampleFiles('mistakes/syntax-error')),
    'download/learnere_5_95_lab.zip': zipOf({
      ...under('student', sampleFiles('mistakes/time-fake')),
      ...under('final/student', { ...good, 'notes.md': 'Final' }),
    }),
    'roster.csv': [
      'canvas id,name,group',
      ...NAMES.map((name, at) => `${at + 1},${name},${at % 4 === 2 ? 'Red' : ''}`),
    ].join('\n'),
    'export.csv': [
      'Student,ID,Tool use (8)',
      'Points Possible,,100',
      ...NAMES.map((name, at) => `${name},${at + 1},`),
    ].join('\n'),
  });
  await runClass(cwd, CLASS_ARGS);
  return cwd;
});

export async function classToMark() {
  const cwd = folderWith();
  cpSync(await gradedClass(), cwd, { recursive: true });
  return cwd;
}

/** Resolves once the class has been graded. */
export async function startMarking(cwd, args = [...CLASS_ARGS, '--no-open'], env = {}) {
  const server = toolgrade(['mark', ...args, ...(await trustFlags())], { cwd, env });
  onTestFinished(() => void server.kill('SIGKILL'));
  const url = await new Promise<string>((resolve, reject) => {
    let printed = '';
    server.stdout.on('data', (chunk) => {
      printed += chunk;
      if (printed.includes('Press Ctrl+C')) resolve(/http\S+/.exec(printed)[0]);
    });
    server.then(({ stderr }) => reject(new Error(stderr)));
  });
  const get = (path) => fetch(new URL(path, url));
  const state = async () => (await get('state')).json();
  async function post(path, body = {}) {
    const { version } = (await state()).marked;
    const response = await fetch(new URL(path, url), { method: 'POST', body: JSON.stringify({ version, ...body }) });
    return response.ok ? response.json() : { status: response.status, error: await response.text() };
  }
  async function stop(signal) {
    server.kill(signal);
    return await server;
  }
  return { url, get, state, post, stop, out: join(cwd, 'reports/class') };
}

export const scoresIn = ({ marked }) =>
  Object.fromEntries(
    marked.results.rows.map(({ id, score, status, holds, isExcused }) => [
      id,
      score ?? (isExcused ? 'excused' : holds ? 'held' : status),
    ]),
  );
