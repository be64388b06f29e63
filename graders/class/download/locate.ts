// Finds the folder to grade among a learner's files.
import { posix } from 'node:path';
import { commonest } from '../../base/group.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isCode, readSubmission, type Submission } from '../../submission/submission.ts';
import { below, CLOSED_ARCHIVE, type Item, isVisibleFile, NOTEBOOK, someOf } from './item.ts';

/** Parts of the grader's own repository, which a learner's may be a copy of. The solution is among them. */
const GRADERS_OWN = /(^|\/)(fixtures|dist|graders|checks|templates)\//i;
const STUDENT = /(?<=^|\/)student\/$/i;

export const isLearnersCode = ({ path }: Item, lab: LabFiles): boolean =>
  lab.isLabCode(path.replace(/.*\//s, '')) && !GRADERS_OWN.test(path);

const projectOf = (folder: string): string => folder.replace(STUDENT, '');

/** The outermost `student/` folder, or failing that the outermost folder with the lab's code. */
export async function locate(items: Item[], lab: LabFiles, notes: string[]): Promise<Submission> {
  const code = items.filter((item) => isLearnersCode(item, lab));
  const folders = [...new Set(code.map(({ path }) => path.replace(/[^/]*$/, '')))];
  if (folders.length === 0) throw new Error(whyNoCode(items, lab));
  const students = folders.filter((folder) => STUDENT.test(folder));
  const candidates = students.length > 0 ? students : folders;
  const outermost = candidates.filter(
    (folder) =>
      !candidates.some((other) => projectOf(other) !== projectOf(folder) && folder.startsWith(projectOf(other))),
  );

  const [chosen = '', ...rivals] = outermost;
  const submission = await readAt(chosen, items, lab);
  refuseImpossiblePaths(submission);
  for (const rival of rivals) {
    if ((await readAt(rival, items, lab)).hash !== submission.hash)
      throw new Error(`It is unclear which files are meant: ${someOf(outermost)}. Put those that count in --fixes`);
  }
  const passedOver = folders.filter(
    (folder) => !outermost.includes(folder) && !(folder.startsWith(chosen) && students.length > 0),
  );
  if (passedOver.length > 0)
    notes.push(`${someOf([chosen])} was graded; the lab's files are also in ${someOf(passedOver)}.`);
  return submission;
}

function readAt(folder: string, items: Item[], lab: LabFiles): Promise<Submission> {
  const inside = below(folder, items);
  const filesIn = (parent: string): Item[] => below(parent, items).filter(({ path }) => !path.includes('/'));
  // Written answers are often uploaded beside the archive that holds the code.
  const held = new Set(inside.map(({ path }) => lab.properName(path)));
  const loose = /\.(zip|tar|gz|tgz)\//i.test(folder)
    ? filesIn('').filter(({ path }) => lab.isLabFile(path) && !held.has(lab.properName(path)))
    : [];
  return readSubmission([...inside, ...loose], STUDENT.test(folder) ? filesIn(projectOf(folder)) : []);
}

/** What was there in place of the lab's code, and what the instructor can do about it. */
function whyNoCode(items: Item[], lab: LabFiles): string {
  const paths = items.filter(isVisibleFile).map(({ path }) => path);
  const matching = (pattern: RegExp): string => someOf(paths.filter((path) => pattern.test(path)));
  const own = paths.filter((path) => isCode(path) && !GRADERS_OWN.test(path));
  const otherLab = commonest(own.flatMap((path) => lab.otherLabOf(posix.basename(path)) ?? []));
  const [archives, notebooks] = [matching(CLOSED_ARCHIVE), matching(NOTEBOOK)];
  const advice = [
    otherLab && `This looks like work for the lab ${otherLab}: grade it with --lab ${otherLab}`,
    archives && `toolgrade does not open ${archives}: unpack it into --fixes`,
    notebooks && `A notebook is not run: save the code of ${notebooks} as the lab's files in --fixes`,
    own.length > 0 && `If one of these is the lab's, put it in --fixes under its name: ${someOf(lab.names)}`,
  ].find(Boolean);
  const found = paths.length > 0 ? `among ${someOf(paths)}` : 'in it';
  return `None of the lab's code was found ${found}${advice ? `. ${advice}` : ''}`;
}

/** An archive can hold paths that no folder can, and a submission is run from a folder. */
function refuseImpossiblePaths({ files, folders }: Submission): void {
  for (const path of [...files.keys(), ...folders.map((folder) => `${folder}/`)]) {
    const names = path.split('/');
    const isTooLong =
      Buffer.byteLength(path) > LIMITS.pathLength || names.some((name) => Buffer.byteLength(name) > LIMITS.nameLength);
    if (isTooLong || path.includes('\0')) throw new Error(`No disk can hold a file called ${path.slice(0, 100)}`);
    const clash = names.map((_, depth) => names.slice(0, depth).join('/')).find((folder) => files.has(folder));
    if (clash) throw new Error(`${clash} is both a file and a folder`);
  }
}
