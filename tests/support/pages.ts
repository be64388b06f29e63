// Opens the class page and the reports from disk, in a real Chromium.
import { pathToFileURL } from 'node:url';
import { stringify } from 'csv-stringify/sync';
import { openPage } from './browser.ts';
import { good, gradeClass, wrongId, zipOf } from './class.ts';
import { folderWith } from './cli.ts';

export const MARKUP = `"'></title></script></style></pre><img src=x onerror=alert(1)><script>alert(2)</script><marquee>&amp;`;
export const ODD_ID = 'z <img src=x> #1 100% & "more"';

/** This also crashes when the model asks for no tool, so that one of its failures has a line. */
export const crashing = {
  ...wrongId,
  'roundtrip-ollama.ts': wrongId['roundtrip-ollama.ts'].replace('if (!message', 'if (messages.length > 1 && !message'),
};

/** Grades a class of five, one of whom has HTML in their name, code and output. Returns the output folder. */
export async function gradeOddClass() {
  const said = JSON.stringify(MARKUP);
  const hostile = {
    ...wrongId,
    'roundtrip-ollama.ts': `${wrongId['roundtrip-ollama.ts'].replace(/'call_1'/, `(console.log(${said}), ${said})`)}// ${MARKUP}\n`,
    'reflection.md': `${wrongId['reflection.md']}\n${MARKUP}\n`,
    '<img src=x>.ts': '',
  };
  const people = [
    ['id', 'name', 'section'],
    ['1', 'Learner Évé Łøı D’Or', 'A'],
    ['2', 'Learner Two', 'B'],
    ['3', 'Learner Three', 'A'],
    ['4', 'Learner Four', 'B'],
    [ODD_ID, MARKUP, MARKUP],
  ];
  const download = {
    'a_LATE_1_91_lab.zip': zipOf(good),
    'b_2_92_lab.zip': zipOf(crashing),
    'c_3_93_lab.rar': '',
    [`${ODD_ID}.zip`]: zipOf(hostile),
  };
  const cwd = folderWith({
    'download.zip': zipOf(download),
    'roster.csv': stringify(people),
    'overrides.csv': stringify([
      ['id', 'points', 'reason'],
      [ODD_ID, -80, MARKUP],
    ]),
  });
  return (await gradeClass(cwd, ['download.zip', '--roster', 'roster.csv', '--overrides', 'overrides.csv'])).out;
}

const isPageOnDisk = (url) => /^file:.*\.html([#?]|$)/.test(url);
export const open = (context, path, options = {}) =>
  openPage(context, pathToFileURL(path).href, isPageOnDisk, { offline: true, ...options });
