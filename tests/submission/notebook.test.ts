import { describe, expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { readNotebook } from '../../graders/submission/notebook.ts';
import { folderWith, grade, read, readJson, toolgrade, under, verdictOf } from '../support/cli.ts';
import { needPython } from '../support/needs.ts';

/** These follow nbformat 4. Jupyter gives each cell an id; Colab keeps it in the cell's metadata, and adds its own. */
function notebookOf(cells, editor = 'Jupyter') {
  const saved = ['Some words.', ...cells].map((source, index) => ({
    cell_type: index === 0 ? 'markdown' : 'code',
    ...(editor === 'Jupyter' ? { id: `c${index}`, metadata: {} } : { metadata: { id: `c${index}` } }),
    source: source.split(/(?<=\n)/),
    ...(index > 0 && { execution_count: index, outputs: [{ output_type: 'stream', name: 'stdout', text: ['old\n'] }] }),
  }));
  const metadata = editor === 'Colab' ? { colab: { provenance: [] } } : {};
  return JSON.stringify({ cells: saved, metadata, nbformat: 4, nbformat_minor: editor === 'Colab' ? 0 : 5 }, null, 1);
}
const filesOf = (...cells) =>
  Object.fromEntries([...readNotebook('lab.ipynb', notebookOf(cells)).files].map(([path, { text }]) => [path, text]));

test.for([
  ['!pip install x\n%load_ext dotenv\nx = 1', 'pass\npass\nx = 1'],
  ['%time x = f()\ny = %time g()\n%env A=1', 'x = f()\ny = g()\n__import__("os").environ["A"] = "1"'],
  ['if x:\n    !ls "(\nfiles = !ls\nlen?', 'if x:\n    pass\nfiles = []\npass'],
  ['y = (5\n% 2\n!= 0)', 'y = (5\n% 2\n!= 0)'],
  ['text = """\n!important\n%d\n"""', 'text = """\n!important\n%d\n"""'],
  ['%%time\nx = 1 # (\n!ls', 'pass\nx = 1 # (\npass'],
])("IPython's lines are skipped, and Python's are kept: %j", ([cell, code]) => {
  expect(filesOf(cell, '%%bash\nls')).toEqual({ 'lab.py': `# %% cell 2\n${code}\n` });
});

test('%%writefile makes a file, which stays inside the folder', () => {
  const cells = ['old', 'a = 1'].map((code) => `%%writefile /content/a.py\n${code}`);
  const escapes = ['../x.py', '/etc/../../x.py', '.hidden/x.py'].map((path) => `%%writefile ${path}\nx`);
  expect(filesOf(...cells, '%%writefile -a "a.py"\nb = 2', ...escapes)).toEqual({ 'a.py': 'a = 1\nb = 2\n' });
});

const asCells = ({ 'roundtrip_ollama.py': script, ...others }) => [
  '!pip install requests',
  ...Object.entries(others).map(([name, text]) => `%%writefile ${name}\n${text}`),
  ...script.split(/\n\n\n/),
];
const gradeFiles = async (context, files) => grade(folderWith(files), ['--python', await needPython(context)]);

describe.for([
  ['Jupyter', 'python/solution', 'student/roundtrip_ollama.ipynb'],
  ['Colab', 'python/mistakes/one-star', 'Copy of roundtrip_ollama.ipynb'],
])('a notebook in the form that %s saves', ([editor, sample, path]) => {
  test('grades as its twin does', async (context) => {
    const files = sampleFiles(sample);
    const twin = await gradeFiles(context, under('student', files));
    const { result } = await gradeFiles(context, { [path]: notebookOf(asCells(files), editor) });
    expect([verdictOf(result), result.notes]).toEqual([verdictOf(twin.result), []]);
    expect(result.score).toBeGreaterThan(0);
  });
});

const plain = sampleFiles('python/correct/plain');

test('a failure names its cell, and a key in a cell is masked', async (context) => {
  const cells = [`%%writefile tools.py\n${plain['tools.py']}`, 'api_key = "abcd1234efgh5678"\nprint(1 / 0)'];
  const { stdout, checks, report } = await gradeFiles(context, { 'student/roundtrip_ollama.ipynb': notebookOf(cells) });
  expect(checks['tool-request'].where.cell).toEqual({ notebook: 'roundtrip_ollama.ipynb', number: 3 });
  expect(stdout).toContain('roundtrip_ollama.ipynb, cell 3');
  expect(stdout + report).not.toContain('abcd1234efgh5678');
});

test("a cell's last value counts as printed, and await and Colab's secrets work", async (context) => {
  const script = `import io, contextlib\nshown = io.StringIO()\nwith contextlib.redirect_stdout(shown):\n    exec(${JSON.stringify(plain['roundtrip_ollama.py'])})`;
  const cells = [
    'import asyncio\nfrom google.colab import userdata\nawait asyncio.sleep(0)',
    script,
    'shown.getvalue()',
  ];
  const files = { 'tools.py': plain['tools.py'], 'roundtrip_ollama.ipynb': notebookOf(cells) };
  expect((await gradeFiles(context, under('student', files))).checks['final-answer'].status).toBe('passed');
});

test('a class grades notebooks, and says what is wrong with the others', async (context) => {
  const whole = notebookOf(Object.entries(plain).map(([name, text]) => `%%writefile ${name}\n${text}`));
  const starter = folderWith();
  await toolgrade(['init', starter, '--language', 'python']);
  const cwd = folderWith(
    under('class', {
      'learner-01.ipynb': whole,
      'learner-02/lab.ipynb': whole,
      'learner-02/student/tools.py': read(starter, 'student/tools.py'),
      'learner-03/lab.ipynb': notebookOf(['x = 1']),
      'learner-04/a.ipynb': notebookOf(['%%writefile tools.py\nx = 1']),
      'learner-04/b.ipynb': notebookOf(['%%writefile tools.py\nx = 2']),
      'learner-05/lab.ipynb': whole.slice(0, 100),
      'learner-06/lab.ipynb': whole,
      'learner-06/tools.py': 'x = 1',
      'learner-07/roundtrip_ollama.ipynb': notebookOf([
        `%%writefile tools.py\n${plain['tools.py']}`,
        '1 / 0',
        plain['roundtrip_ollama.py'],
      ]),
    }),
  );
  const { stdout } = await toolgrade(['class', 'class', '--no-sandbox', '--python', await needPython(context)], {
    cwd,
  });
  const scoreOf = (id) => readJson(cwd, 'reports/class/students', id, 'result.json').score;
  expect(['learner-01', 'learner-02'].map(scoreOf)).toEqual([100, 100]);
  expect(stdout).toMatch(/learner-03 \(unreadable\): None of the lab's files is in lab\.ipynb.*%%writefile tools\.py/);
  expect(stdout).toMatch(/learner-04 \(unreadable\): a\.ipynb and b\.ipynb have different versions of tools\.py/);
  expect(stdout).toMatch(/learner-07 .*run as files.*cell 3.*--fixes/);
  expect(stdout).toMatch(/learner-05 \(unreadable\): lab\.ipynb is damaged/);
  expect(stdout).toMatch(/learner-06 .*The file tools\.py was graded, and not the different version in lab\.ipynb/);
});

test('a long string is read, and more code than the limit is refused', () => {
  const withText = (length) => readNotebook('lab.ipynb', notebookOf([`x = """${'!a\n'.repeat(length / 3)}"""`]));
  expect(withText(999_999).files.get('lab.py').lineCount).toBe(333_335);
  expect(withText(3_000_000).problem).toBe('has more than 1 MB of code');
});
