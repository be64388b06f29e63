// The driver sends an ordinary POST itself. An option that changes nothing, `redirect`, makes Node's `fetch` send it.
import { expect, test } from 'vitest';
import { folderWith, toolgrade, under } from '../support/cli.ts';

const PROGRAM = `
const OLLAMA = 'http://localhost:11434';
const chat = (content, more) => JSON.stringify({ model: 'qwen2.5:7b', messages: [{ role: 'user', content }], ...more });
const failure = (error) => [error.name, error.message];
const attempt = async (work) => { try { return await work(); } catch (error) { return failure(error); } };
const describe = async (response) => {
  const { ok, status, statusText, url, type, redirected, headers } = response;
  const copy = response.clone();
  const changed = await attempt(() => headers.set('a', 'b'));
  const text = (await response.text()).replace(/"(id|created\\w*)":("[^"]*"|\\d+)/g, '');
  const facts = [ok, status, statusText, url, type, redirected, [...headers.keys()], headers.get('content-type')];
  return [...facts, copy.url, changed, text, response.bodyUsed, await attempt(() => response.json())];
};
const TRIALS = {
  plain: (post) => post(OLLAMA + '/v1/chat/completions?a=b#c', { body: chat('東京 \\ud83d') }).then(describe),
  refused: (post) => post(new URL('/api/chat', OLLAMA), { body: '{', method: 'post' }).then(describe),
  missing: (post) => post(OLLAMA + '/a b', { body: '', headers: [['x-a', ' 1 ']] }).then(describe),
  noKey: (post) => post('https://api.anthropic.com/v1/messages', { body: chat('Hi') }).then(describe),
  badHeader: (post) => post(OLLAMA + '/api/chat', { body: '{}', headers: { 'x-api-key': 'a\\nb' } }),
  badPort: (post) => post('http://localhost:6000/api/chat', { body: '{}' }),
  noScheme: (post) => post('localhost:11434/api/chat', { body: '{}' }),
  async streamed(post) {
    let text = '';
    for await (const chunk of (await post(OLLAMA + '/api/chat', { body: chat('Hi') })).body) text += new TextDecoder().decode(chunk);
    return text.split('\\n').map((line) => line && JSON.parse(line).message);
  },
  together: (post) => Promise.all([1, 2, 3].map(async (n) => (await post(OLLAMA + '/' + n, { body: '' })).url)),
  abortedEarly(post) {
    const controller = new AbortController();
    const pending = post(OLLAMA + '/none', { body: '', signal: controller.signal });
    controller.abort(new RangeError('enough'));
    return pending;
  },
  async abortedLate(post) {
    const controller = new AbortController();
    const response = await post(OLLAMA + '/none', { body: '', signal: controller.signal });
    controller.abort();
    // The wording of this one differs between versions of Node.
    return response.text().catch((error) => error.name);
  },
};
async function compare() {
  for (const [name, trial] of Object.entries(TRIALS)) {
    for (const more of [{}, { redirect: 'follow' }]) {
      const post = (url, init) => fetch(url, { method: 'POST', ...init, ...more });
      console.log('trial', JSON.stringify([name, await attempt(() => trial(post))]));
    }
  }
  const isQuick = async (more) => Object.hasOwn(await fetch(OLLAMA, { method: 'POST', body: '', ...more }), 'url');
  return 'quick: ' + (await isQuick()) + ', ' + (await isQuick({ redirect: 'follow' }));
}
export const REGISTRY = { compare };`;

test.for(['the best', 'process'])(
  "with %s isolation, a program sees what Node's fetch would show it",
  async (isolation) => {
    const cwd = folderWith(under('student', { 'tools.ts': PROGRAM }));
    const flags = isolation === 'process' ? ['--no-sandbox'] : [];
    const { stdout } = await toolgrade(['call', 'compare', ...flags], { cwd });
    expect(stdout).toContain('quick: true, false');
    const trials = [...stdout.matchAll(/trial (.*)/g)].map(([, json]) => JSON.parse(json));
    expect(trials).toHaveLength(22);
    expect(trials.filter((_, index) => index % 2 === 0)).toEqual(trials.filter((_, index) => index % 2 === 1));
  },
);
