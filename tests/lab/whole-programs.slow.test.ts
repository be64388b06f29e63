// The `run` case, and what every case that runs code may have, through the command line.
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../graders/base/package.ts';
import { processesWithHome } from '../../graders/run/sandbox/process-list.ts';
import { read } from '../support/cli.ts';
import { needBubblewrap, needPosix, needPytest, needPython } from '../support/needs.ts';
import { gradeWith, labWith } from './support.ts';

const labOf = (language, file, testCase, judge = '() => undefined', more = '') => `
import * as a from 'toolgrade/authoring';
export default a.defineLab({
  id: 'own', title: 'Own lab',
  languages: { ${language}: { parts: { main: { file: '${file}' } }, starter: () => ({}), handout: () => '', ${more} } },
  checks: [a.check({ id: 'only', title: 'it works', step: 'Step 1', points: 100, cases: { run: ${testCase} }, judge: ${judge} })],
});`;
const STOPPED = "({ run }) => a.stoppedIn(run, 'it finishes')";
const shellLab = (steps, more = '', judge = STOPPED) =>
  labOf('any', 'main.sh', `{ run: 'main', steps: ${JSON.stringify(steps)}, ${more} }`, judge);

const SERVERS = {
  python: [
    'main.py',
    `import os, threading, time, requests
from http.server import BaseHTTPRequestHandler, HTTPServer
def work(text):
    body = {"model": "m", "stream": False, "messages": [{"role": "user", "content": text}]}
    answer = requests.post("http://localhost:11434/api/chat", json=body).json()["message"]["content"]
    reply = requests.post("https://chat.example.org/post?to=all", data=answer, headers={"X-Token": os.environ["TOKEN"]})
    with open("log.txt", "a") as log: log.write(reply.text)
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        self.send_response(202)
        self.end_headers()
        threading.Thread(target=work, args=[text]).start()
HTTPServer(("localhost", int(os.environ["PORT"])), Handler).serve_forever()
`,
  ],
  typescript: [
    'main.ts',
    `import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Ollama } from 'ollama';
createServer(async (request, response) => {
  const content: string = await text(request);
  response.writeHead(202).end();
  const { message } = await new Ollama().chat({ model: 'm', messages: [{ role: 'user', content }] });
  const headers = { 'X-Token': process.env.TOKEN };
  const reply = await fetch('https://chat.example.org/post?to=all', { method: 'POST', body: message.content, headers });
  appendFileSync('log.txt', await reply.text());
}).listen(process.env.PORT, 'localhost');
`,
  ],
};

describe.for([
  ['python', 'bubblewrap'],
  ['typescript', 'process'],
  ['typescript', 'bubblewrap'],
])('a server in %s, under %s', ([language, isolation]) => {
  test('works after it has replied, is killed, and starts again in the same folder', async (context) => {
    needPosix(context);
    if (isolation === 'bubblewrap') await needBubblewrap(context);
    const flags = [
      ...(language === 'python' ? ['--python', await needPython(context)] : []),
      ...(isolation === 'process' ? ['--no-sandbox'] : []),
    ];
    const [file, source] = SERVERS[language];
    const once = (body) => [{ start: [] }, { http: { path: '/', body } }, { signal: 'SIGKILL' }];
    const testCase = `{
      run: 'main', env: { TOKEN: a.planted('token') }, model: (request) => ({ text: request.messages[0].text + '!' }),
      services: { 'chat.example.org': (request, earlier) => ({ body: request.body + earlier.length }) },
      steps: ${JSON.stringify([...once('a'), ...once('b'), { command: ['cat', 'log.txt'] }])},
    }`;
    const judge = '({ run }) => a.firstOf(run, [a.wrongReply(1, { status: [200, 202] }), a.wrongOutput(6, "a!0b!1")])';
    const { run, result } = await gradeWith(labOf(language, file, testCase, judge), { [file]: source }, ...flags);
    expect([result.score, result.isolation, run.steps[2].exitCode]).toEqual([100, isolation, 137]);
    expect(run.exchanges.map(({ host }) => host)).toEqual(Array(2).fill(expect.stringContaining(':11434')));
    expect(run.requests[1]).toMatchObject({
      ...{ method: 'POST', host: 'chat.example.org', path: '/post?to=all', body: 'b!' },
      headers: { 'x-token': Object.values(run.planted)[0] },
    });
  });
});

test("the manual's lab names a crash with its line, and shows the steps", async (context) => {
  const lab = /<!-- run-lab -->\n```ts\n(.*?)```/s.exec(read(packagePath('docs/whole-programs.md')))[1];
  const flags = ['--python', await needPython(context)];
  const notes = (mode) => ({
    'notes.py': `import sys\nif sys.argv[1] == "add":\n    open("notes", "${mode}").write(sys.argv[2])\nelse:\n    print(open("notes").read())\n`,
  });
  expect((await gradeWith(lab, notes('a'), ...flags)).result.score).toBe(10);
  const starter = await gradeWith(lab, { 'notes.py': 'raise NotImplementedError' }, ...flags);
  expect(starter.checks.remembers).toMatchObject({ mistake: 'not-started', where: { line: 1 } });
  const { checks, report } = await gradeWith(lab, notes('r'), ...flags);
  expect(checks.remembers).toMatchObject({
    mistake: 'wrong-exit-status',
    message: expect.stringMatching(/^In step 1, .*status 1.*FileNotFoundError/),
    where: { file: 'notes.py', line: 3 },
  });
  expect(report).toMatch(/\$ python notes\.py add [a-z]{12}\nTraceback/);
});

test('a script saved on Windows is sent lines, and reaches the model through the variables', async (context) => {
  needPosix(context);
  const ask = `env -u NODE_OPTIONS node -e 'fetch(process.env.OLLAMA_HOST + "/api/version").then((r) => console.log(r.status))'`;
  const script = `\uFEFFwhile read -r line; do\r\n  [ "$line" = quiet ] || ${ask}\r\ndone\r\n`;
  const steps = [{ start: [] }, { send: 'quiet', expectsReply: false }, { send: 'ask' }, { signal: 'SIGTERM' }];
  const { run } = await gradeWith(shellLab(steps), { 'main.sh': script });
  expect(run.steps.slice(2)).toMatchObject([{ line: '200' }, { exitCode: 143, stdout: '200\n' }]);
});

test('a script that is not in UTF-8 keeps its bytes', async (context) => {
  needPosix(context);
  const script = Buffer.from("printf 'é' | wc -c\r\n", 'latin1');
  const { run } = await gradeWith(shellLab([{ args: [] }]), { 'main.sh': script });
  expect(run.steps[0].stdout.trim()).toBe('1');
});

test('a signal can wait for a request, and the compiler of TypeScript is not a program that was started', async (context) => {
  needPosix(context);
  const job = `const body: string = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'x' }] });
setTimeout(() => fetch('http://localhost:11434/api/chat', { method: 'POST', body }), 1500);`;
  const steps = "[{ start: [] }, { signal: 'SIGKILL', afterRequests: 1 }]";
  const lab = labOf(
    'typescript',
    'job.ts',
    `{ run: 'main', steps: ${steps}, model: { turns: [{ fault: 'timeout' }] } }`,
  );
  const { run } = await gradeWith(lab, { 'job.ts': job });
  expect([run.exchanges.length, run.steps[1].exitCode, run.started]).toEqual([1, 137, []]);
});

test.for([
  ['never-listens', 'echo no port >&2; sleep 60', { http: { path: '/' } }, 'no port'],
  ['no-reply', 'echo thinking >&2; sleep 60', { send: 'hello' }, 'thinking'],
  ['crashed', 'true\nnot-a-command', { http: { path: '/' } }, 'not-a-command'],
  ['output-flood', 'yes', { http: { path: '/' } }, 'y\ny'],
])('a step that does not finish is a finding: %s', async ([mistake, script, step, output], context) => {
  needPosix(context);
  const lab = shellLab([{ start: [] }, step, { args: [] }], 'seconds: 2', '({ run }) => a.wrongExitCode(2)(run)');
  const { checks } = await gradeWith(lab, { 'main.sh': script });
  expect(checks.only).toMatchObject({
    mistake,
    message: expect.stringContaining('Step 2'),
    seen: expect.stringContaining(output),
  });
});

test.for([[[]], [['--no-sandbox']]])('a step that forks without end is stopped, with %j', async ([flags], context) => {
  if (process.platform !== 'linux') context.skip('processes are counted only on Linux');
  const script = 'echo "$HOME"; while :; do sleep 60 & done';
  const { checks, run } = await gradeWith(shellLab([{ args: [] }]), { 'main.sh': script }, ...flags);
  expect(checks.only.mistake).toBe('process-limit');
  expect(processesWithHome(run.output.split('\n')[0])).toEqual([]);
});

test.for([[[]], [['--no-sandbox']]])('a daemon does not outlive its case, with %j', async ([flags], context) => {
  if (process.platform !== 'linux') context.skip('setsid is a program of Linux');
  const script = 'echo "$HOME"; setsid sleep 60 &';
  const { result, run } = await gradeWith(shellLab([{ args: [] }]), { 'main.sh': script }, ...flags);
  expect(result.score).toBe(100);
  expect(processesWithHome(run.steps[0].stdout.trim())).toEqual([]);
});

test('a program that the machine lacks is an error, and never a score', async () => {
  const lab = labOf(
    'any',
    'main.sh',
    "{ run: 'main', steps: [{ args: [] }] }",
    STOPPED,
    "programs: ['no-such-compiler']",
  );
  const { result, checks } = await gradeWith(lab, { 'main.sh': 'true' });
  expect([result.score, checks.only.message]).toEqual([null, expect.stringContaining('no-such-compiler')]);
});

test('a step that needs a started program is refused without one', async () => {
  const { stderr } = await gradeWith(shellLab([{ send: 'x' }]), { 'main.sh': 'true' });
  expect(stderr).toContain('a start step');
});

describe.for([
  ['python', 'main.py', 'import os\nNAME = os.environ["NAME"]\ndef main(): return NAME + open(".env").read()'],
  [
    'typescript',
    'main.ts',
    "import fs from 'node:fs';\nconst { NAME } = process.env;\nexport const main = () => NAME + fs.readFileSync('.env');",
  ],
])('in %s', ([language, file, source]) => {
  test("a call has the case's variables as its file loads, and the case's .env", async (context) => {
    const flags = language === 'python' ? ['--python', await needPython(context)] : [];
    const lab = labWith("{ call: 'main', args: [], env: { NAME: 'a' }, world: { files: { '.env': 'B=b' } } }");
    expect((await gradeWith(lab, { [file]: source }, ...flags)).run.outcome.value).toBe('aB=b');
  });
});

test("a course's Vitest file has module mocks and fake timers, spies work, and each test can have a check", async () => {
  const suite = `import { expect, test, vi } from 'vitest';
import { main } from './main.ts';
vi.mock('./rate.ts', () => ({ rate: 3 }));
test('uses the rate', async () => {
  vi.useFakeTimers();
  const result = main(2);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(await result).toBe(6);
});
test('refuses zero', () => main(0));`;
  const lab = `import * as a from 'toolgrade/authoring';
const suite = { test: 'main', files: { 'main.test.ts': ${JSON.stringify(suite)} }, spy: [{ part: 'main' }] };
export default a.defineLab({
  id: 'own', title: 'Own lab',
  languages: { typescript: { parts: { main: { file: 'main.ts', symbol: 'main' } }, starter: () => ({}), handout: () => '' } },
  checks: ['uses the rate', 'refuses zero'].map((name) => a.checkOfTest(suite, name, { step: 'Step 1', points: 5 })),
});`;
  const main = `import { rate } from './rate.ts';
export async function main(n: number) {
  if (!n) throw new Error('zero');
  await new Promise((resolve) => setTimeout(resolve, 3_600_000));
  return n * rate;
}`;
  const { result, checks, evidence } = await gradeWith(lab, { 'main.ts': main, 'rate.ts': 'export const rate = 1;' });
  expect([result.score, checks['refuses-zero'].where]).toEqual([5, { file: 'main.ts', line: 3 }]);
  expect(evidence.runs.suite[0].calls.map(({ args }) => args)).toEqual([2, 0]);
});

test("the learner's own tests must pass on correct code, and fail on a bug", async (context) => {
  const flags = ['--python', await needPytest(context)];
  const caseWith = (operator) => `{ test: 'main', files: { 'calc.py': 'def add(a, b): return a ${operator} b' } }`;
  const judge = '({ run: [good, bad] }) => a.testFailed(good) ?? a.bugNotCaught(bad)';
  const lab = labOf('python', 'test_calc.py', `[${caseWith('+')}, ${caseWith('*')}]`, judge);
  const mistakeWith = async (tests) =>
    (await gradeWith(lab, { 'test_calc.py': `from calc import add\n${tests}` }, ...flags)).checks.only.mistake;
  expect(await mistakeWith('def test_add(): assert add(2, 3) == 5')).toBeUndefined();
  expect(await mistakeWith('def test_add(): assert add(2, 2) == 4')).toBe('bug-not-caught');
  expect(await mistakeWith('')).toBe('no-tests');
});
