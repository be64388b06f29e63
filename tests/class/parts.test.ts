import { expect, test } from 'vitest';
import { listDownload } from '../../graders/class/download/folder.ts';
import { unpack, unpackParts } from '../../graders/class/download/unpack.ts';
import { labFiles } from '../../graders/submission/lab-files.ts';
import { tarOf, zipOf } from '../support/class.ts';
import { folderWith, under } from '../support/cli.ts';

const lab = labFiles(['tools.py', 'main.py', 'notes.md'], undefined, (name) =>
  name === 'tools.py' ? ['# starter'] : [],
);
const handIn = (files) => ({ versions: [{ source: 'learner-01', items: listDownload(folderWith(files)) }], notes: [] });
const partsOf = (files) => unpackParts(handIn(files), lab);
const notebookOf = (source) => JSON.stringify({ cells: [{ cell_type: 'code', source }] });
const work = (text) => ({ 'tools.py': text });

test.for([
  ['the root', work('b'), ['./']],
  ['a folder inside student/', under('student/final', work('b')), ['student/final/']],
  [
    'a zip in a zip',
    { 'old/a.zip': zipOf({ ...work('b'), 'b.zip': zipOf(work('c')) }) },
    ['old/a.zip/', 'old/a.zip/b.zip/'],
  ],
  ['a notebook beside student/', { 'lab.ipynb': notebookOf('%%writefile tools.py\nb') }, ['lab.ipynb']],
  ['a notebook further in', { 'student/x/tools.ipynb': notebookOf('b') }, ['student/x/tools.ipynb']],
  ['no copy of the same work', under('copy', work('a')), []],
  ['no starter', under('start', work('# starter\r\n')), []],
  ['no sample', { ...under('fixtures/a', work('b')), ...under('examples/a/samples/b/student', work('c')) }, []],
])('the other parts of an upload include %s', async ([, files, names]) => {
  const { otherParts } = await partsOf({ ...under('student', work('a')), ...files });
  expect(otherParts.map(({ name }) => name)).toEqual(names);
});

test.for([
  [{ 'Tools (1).py': 'new' }, { 'Tools (1).py': 'new', 'main.py': 'old', 'notes.md': 'old', 'helper.py': 'old' }],
  [
    { 'notes.md': 'new', 'helper.py': 'new' },
    { 'tools.py': 'old', 'main.py': 'old', 'notes.md': 'new', 'helper.py': 'new' },
  ],
])('loose files replace their namesakes in an archive (%#)', async ([loose, expected]) => {
  const packed = { 'tools.py': 'old', 'main.py': 'old', 'notes.md': 'old', 'helper.py': 'old' };
  const { submission } = await partsOf({ ...loose, 'lab.zip': zipOf(under('lab/student', packed)) });
  const texts = [...submission.files].filter(([path]) => path !== 'lab.zip').map(([path, text]) => [path, `${text}`]);
  expect(Object.fromEntries(texts)).toEqual(expected);
});

test("the archive that init wrote is not opened or mentioned, and a learner's own is", async () => {
  const vendor = { 'vendor/toolgrade-0.1.0-h0123456789.tgz': 'damaged' };
  expect((await unpack(handIn({ ...vendor, ...under('student', work('a')) }), lab)).notes).toEqual([]);
  expect((await partsOf({ ...vendor, 'a.pdf': '' })).notes).toEqual(["None of the lab's code was found among a.pdf."]);
  const own = { 'vendor/lab.tgz': tarOf(work('b')), ...under('student', work('a')) };
  expect((await unpack(handIn(own), lab)).notes.join()).toContain('vendor/lab.tgz/');
});

test('too many parts are reported, and not dropped in silence', async () => {
  const drafts = Array.from({ length: 25 }, (_, index) => [`draft-${index}/tools.py`, `${index}`]);
  const { otherParts, unexamined } = await partsOf({ ...Object.fromEntries(drafts), ...under('student', work('a')) });
  expect([otherParts.length, unexamined.join()]).toEqual([20, expect.stringContaining('more than 20')]);
});

test('the hashes of earlier formats ignore what those releases did not read', async () => {
  const withNotebook = (code) => partsOf({ ...under('student', work('a')), 'lab.ipynb': notebookOf(code) });
  const [first, second] = [await withNotebook('x = 1'), await withNotebook('x = 2')];
  expect(first.formerHashes[2]).toBe(second.formerHashes[2]);
  expect(first.formerHashes[3]).toBe(first.submission.hash);
  expect(first.formerHashes[3]).not.toBe(second.formerHashes[3]);

  const merged = await partsOf({ ...work('a'), 'lab.zip': zipOf({ 'main.py': 'b' }) });
  expect(merged.formerHashes[3]).not.toBe(merged.submission.hash);
});
