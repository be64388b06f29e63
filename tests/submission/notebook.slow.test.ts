import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readFilesInFolder, sampleFiles, submissionOf } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { listDownload } from '../../graders/class/download/folder.ts';
import { unpackParts } from '../../graders/class/download/unpack.ts';
import { readFolder } from '../../graders/submission/folder.ts';
import { labFiles, withExpectedNames } from '../../graders/submission/lab-files.ts';
import { readNotebook } from '../../graders/submission/notebook.ts';
import { CALL, gradeWith, labWith } from '../lab/support.ts';
import { folderWith, grade, read, readJson, toolgrade, under } from '../support/cli.ts';
import { needIPython } from '../support/needs.ts';

const markdown = (source) => ({ cell_type: 'markdown', source });
const mayRaise = (source) => ({ source, metadata: { tags: ['raises-exception'] } });

/** A cell is its code, or the fields in which it differs from a code cell of nbformat 4. */
function notebookOf(cells) {
  const saved = cells.map((cell) => {
    const { source, ...fields } = typeof cell === 'string' ? { source: cell } : cell;
    return { cell_type: 'code', metadata: {}, source: source.split(/(?<=\n)/), ...fields };
  });
  return JSON.stringify({ cells: saved, metadata: {}, nbformat: 4, nbformat_minor: 0 });
}

const gradeFiles = async (context, files, ...args) =>
  grade(folderWith(files), ['--python', await needIPython(context), ...args]);
const solution = sampleFiles('python/solution');
const plain = sampleFiles('python/correct/plain');
const withoutToolsImport = (script) => script.replace(/^from tools import .*\n/m, '');

test('%%writefile makes a file, which stays inside the folder', () => {
  const cells = ['old', 'a = 1'].map((code) => `%%writefile /content/a.py\n${code}`);
  const escapes = ['../x.py', '/etc/../../x.py', '.hidden/x.py'].map((path) => `%%writefile ${path}\nx`);
  const { files } = readNotebook('lab.ipynb', notebookOf([...cells, '%%writefile -a "a.py"\nb = 2', ...escapes]));
  expect([...files].map(([path, { text }]) => [path, text])).toEqual([['a.py', 'a = 1\nb = 2\n']]);
});

test('more code than the limit is refused', () => {
  expect(readNotebook('lab.ipynb', notebookOf(['x\n'.repeat(600_000)])).problem).toBe('has more than 1 MB of code');
});

test.for([
  ['other headings', ['# Lab', '## Step 1\nWords.', '## Step 2\nWords.'], undefined],
  ['a question of the starter', ['## Step 1\nWords.', '### 1. Why?', 'So.', '## Appendix'], '## 1. Why?\n\nSo.\n\n'],
  ["the file's name", ['# My notes', '## A\n```\n# a\n```', '## B', '# End'], '## A\n```\n# a\n```\n\n## B\n\n'],
])('written answers are found among Markdown cells by %s', async ([, cells, answers]) => {
  const lab = labFiles(['main.py', 'notes.md'], undefined, () => ['# Notes\n## Why?\n'], [{ file: 'notes.md' }]);
  const submission = await submissionOf({ 'lab.ipynb': notebookOf(cells.map(markdown)) });
  expect(withExpectedNames(submission, lab).submission.files.get('notes.md')?.toString()).toBe(answers);
});

test('the hashes that the release of format 3 gave to notebooks are still found', async () => {
  const notebook = notebookOf([
    markdown('# Reflection'),
    '\n!pip install x\n%env A=1\n%time y = (5\n% 2)\nif y:\n    files = !ls\nlen?\ntext = """\n!kept\n"""',
    '%%bash\nls',
    mayRaise('%%time\n1 / 0'),
    '%%writefile tools.py\n!kept\n',
  ]);
  const hashesOf = async (path) => {
    const items = listDownload(folderWith({ 'student/main.py': 'x = 1', [path]: notebook }));
    return unpackParts({ versions: [{ source: 'learner-01', items }], notes: [] }, labFiles(['main.py', 'tools.py']));
  };
  expect((await hashesOf('student/lab.ipynb')).submission.hash).toBe(
    '40def270a23bb0c4afb2433d7dac50e004df10455f5b315187cb256b4ee8c97d',
  );
  expect((await hashesOf('lab.ipynb')).formerHashes[3]).toBe(
    '74a50b660f17c92311bf3d9271f74a46e7e3bb80399f7d5c25e761348c9df8f3',
  );
});

test('a shell script keeps the hash that the release of format 3 gave it', async () => {
  const folder = folderWith({ 'student/main.py': 'x = 1\n', 'student/a.sh': 'a\n', 'b.sh': 'b\n' });
  const { hash } = await readFolder(folder, labFiles(['main.py']));
  expect(hash).toBe('0c1baef901793b3f1d847322de6f508078bb28d1a80e47b751f303d8296dd612');
});

test('a missing IPython is an error that names the command to install it', async (context) => {
  const bare = folderWith();
  await execa(await needIPython(context), ['-m', 'venv', '--without-pip', bare]);
  const files = { 'lab.ipynb': notebookOf(['def main(): pass']) };
  const { result, checks } = await gradeWith(labWith(CALL), files, '--python', bare);
  expect([result.score, checks.only.message]).toEqual([null, expect.stringContaining('-m pip install ipython')]);
});

test('a notebook that is run as a whole program runs in IPython too', async (context) => {
  const lab = labWith("{ run: 'main', steps: [{ args: ['a'] }] }").replace("{ file, symbol: 'main' }", '{ file }');
  const files = { 'main.ipynb': notebookOf(['%pip install x', 'import sys\nsys.argv[1:]']) };
  const { run } = await gradeWith(lab, files, '--python', await needIPython(context));
  expect(run.steps).toMatchObject([{ stdout: expect.stringMatching(/\['a'\]\n$/) }]);
});

test('an old draft in a notebook costs the scripts beside it nothing', async (context) => {
  const draft = withoutToolsImport(plain['roundtrip_ollama.py']).replace('call["id"]', '"wrong"');
  const files = under('student', { ...plain, 'draft.ipynb': notebookOf([plain['tools.py'], draft]) });
  expect((await gradeFiles(context, files)).result.score).toBe(100);
});

test("a notebook that holds everything earns every point, with IPython's and Colab's idioms", async (context) => {
  const cells = [
    'pip install requests',
    '%%bash\nexit 1',
    '%%shell\nexit 1',
    '%load_ext not_installed\n%matplotlib inline\n!touch made-by-a-shell\nlisted = !ls\n%cd .\nassert listed == []',
    'import asyncio, getpass, os, subprocess, threading\nimport nest_asyncio\nnest_asyncio.apply()',
    'from google.colab import drive, userdata\ndrive.mount("/content/drive")\nawait asyncio.sleep(0)',
    'assert "not-a-real-key" in userdata.get("MY_KEY") and "not-a-real-key" in getpass.getpass()\nassert threading.active_count() == 1',
    'home = os.path.expanduser("~")\nassert not [name for name in os.listdir(home) + os.listdir() if "ipy" in name[:5]]',
    'assert not {"made-by-a-shell", "db", "history.sqlite"} & set(os.listdir())',
    'import time\nthreading.Thread(target=subprocess.Popen, args=[["ollama", "serve"]]).start()\ntime.sleep(60)',
    'subprocess.run(["ollama", "pull", "qwen2.5:7b"], check=True)',
    'from IPython.display import Markdown, clear_output\nclear_output()\nprint = lambda *words, **_: display(Markdown(" ".join(map(str, words))))',
    mayRaise('1 / 0'),
    // The tools are defined and called in one cell.
    `${solution['tools.py']}\n${withoutToolsImport(solution['roundtrip_ollama.py'])}`,
    withoutToolsImport(solution['roundtrip_anthropic.py']),
    markdown(solution['reflection.md']),
  ];
  const { result } = await gradeFiles(context, { 'student/Copy of ollama.ipynb': notebookOf(cells) });
  expect([result.score, result.bonus, result.notes]).toEqual([100, 20, []]);
});

test("the agent's demo cells cost nothing", async (context) => {
  const files = readFilesInFolder(packagePath('fixtures/agent-loop/python/solution/student'));
  const demos = ['run_agent("Say hello.")', 'in_jail("../x")', 'import not_installed', 'while True: input()', 'a b'];
  const cells = [files['agent.py'], ...demos, markdown(files['FAILURES.md'])];
  const { result } = await gradeFiles(context, { 'Untitled.ipynb': notebookOf(cells) }, '--lab', 'agent-loop');
  expect([result.score, result.bonus]).toEqual([100, result.maxBonus]);
});

test('a failure names its cell and line, even if it only keeps a name from being defined', async (context) => {
  const tools = plain['tools.py'].replace(/^REGISTRY.*= \{/m, '$&"x": unknown, ');
  const cells = [markdown('Words.'), '\n%%time\napi_key = "abcd1234efgh5678"\nsend(api_key=NOT_DEFINED)', tools];
  const { stdout, checks, report } = await gradeFiles(context, { 'student/lab.ipynb': notebookOf(cells) });
  const line = tools.split('\n').findIndex((text) => text.includes('unknown, ')) + 1;
  expect(checks['weather-tool'].status).toBe('passed');
  expect(checks['registry-dispatch'].message).toContain(`at lab.ipynb, cell 3, line ${line}: NameError`);
  expect(checks['tool-request'].where.cell).toEqual({ notebook: 'lab.ipynb', number: 2, line: 4 });
  expect(stdout + report).not.toContain('abcd1234efgh5678');
  expect(report).toContain('NOT_DEFINED');
});

test('a class grades notebooks, and says what is wrong with the others', async (context) => {
  const whole = notebookOf(Object.entries(plain).map(([name, text]) => `%%writefile ${name}\n${text}`));
  const script = withoutToolsImport(plain['roundtrip_ollama.py']);
  const starter = folderWith();
  await toolgrade(['init', starter, '--language', 'python']);
  const cwd = folderWith(
    under('class', {
      'learner-01/a.ipynb': notebookOf([`%%writefile tools.py\n${plain['tools.py']}`, '%run tools.py', script]),
      'learner-02/lab.ipynb': whole,
      'learner-02/student/tools.py': read(starter, 'student/tools.py'),
      'learner-03/lab.ipynb': notebookOf(['x = 1']),
      'learner-04/a.ipynb': notebookOf(['%%writefile tools.py\nx = 1']),
      'learner-04/b.ipynb': notebookOf([plain['tools.py'], script]),
      'learner-05/lab.ipynb': whole.slice(0, 100),
      'learner-06/lab.ipynb': notebookOf(['%%writefile tools.py\nx = 2']),
      'learner-06/tools.py': 'x = 1',
      'learner-07.ipynb': notebookOf([solution['tools.py'], withoutToolsImport(solution['roundtrip_anthropic.py'])]),
      'learner-08.ipynb': notebookOf([plain['tools.py'], '1 / 0', script]),
    }),
  );
  const python = await needIPython(context);
  const { stdout } = await toolgrade(['class', 'class', '--no-sandbox', '--python', python], { cwd });
  const scoreOf = (id) => readJson(cwd, 'reports/class/students', id, 'result.json').score;
  expect(['learner-01', 'learner-02', 'learner-07'].map(scoreOf)).toEqual([100, 100, 40]);
  expect(stdout).toMatch(/learner-03 \(unreadable\): None of the lab's code is in lab\.ipynb\. Define get_weather/);
  expect(stdout).toMatch(/learner-04 .*b\.ipynb would earn 100/);
  expect(stdout).toMatch(/learner-05 \(unreadable\): lab\.ipynb is damaged/);
  expect(stdout).toMatch(/learner-06 .*The file tools\.py was graded, and not the different version in lab\.ipynb/);
  expect(stdout).toMatch(/learner-08 .*run from the top.*cell 2, line 1.*--fixes/);
});
