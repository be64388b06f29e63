import { appendFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { writeFiles } from '../base/write.ts';
import { unpack } from '../class/download/unpack.ts';
import { gradeSubmission } from '../grade/grade.ts';
import { classroom50Output } from '../platforms/classroom50.ts';
import { githubActionsOutput } from '../platforms/github.ts';
import { gradescopeOutput } from '../platforms/gradescope.ts';
import type { PlatformName, PlatformOutput } from '../platforms/platform.ts';
import { markdownText } from '../report/escape.ts';
import { gradingFiles } from '../report/files.ts';
import { markdownList } from '../report/markdown.ts';
import { renderTerminal } from '../report/terminal.ts';
import { listFolder, readFolder, studentFolder } from '../submission/folder.ts';
import type { LabFiles } from '../submission/lab-files.ts';
import { readSubmission, type Submission } from '../submission/submission.ts';
import { print } from './console.ts';
import { isolationForOwnCode, isolationForPlatform } from './isolation.ts';
import { courseFromFlags, liveOptionsFromFlags, type RunFlags } from './options.ts';

const PLATFORMS = { github: githubActionsOutput, classroom50: classroom50Output, gradescope: gradescopeOutput };

/** `toolgrade grade --platform`. The platform reads the score from a file, so the exit status is 0 for any score. */
export async function gradeForPlatformCommand(
  folder: string,
  platform: PlatformName,
  flags: RunFlags & { out: string },
): Promise<number> {
  // The current folder is the learner's, so a settings file is read only if --config names it.
  const course = await courseFromFlags(flags, true);
  const student = relative('.', studentFolder(folder)).replaceAll(sep, '/');
  const { submission, notes } =
    platform === 'gradescope'
      ? await readUpload(folder, course.files)
      : { submission: await readFolder(folder, course.files), notes: [] };
  // GitHub needs no sandbox: the learner controls the whole repository, including the workflow that grades it.
  const isolation = await (platform === 'github'
    ? isolationForOwnCode(flags)
    : isolationForPlatform(flags, course, [folder, flags.out]));
  const live = await liveOptionsFromFlags({ ...flags, live: flags.live === 'on' ? 'on' : 'off' }, course.settings);
  const grading = await gradeSubmission(submission, { course, isolation, live, privatePaths: [folder, flags.out] });
  const preface = markdownList(notes.map(markdownText));
  print(renderTerminal(grading.result, course.checks));
  writeFiles(flags.out, gradingFiles(grading, preface));
  writePlatformOutput(PLATFORMS[platform](grading.result, { env: process.env, out: flags.out, student, preface }));
  return grading.result.score === null ? 2 : 0;
}

/** A Gradescope upload has no fixed layout, so it is searched for the lab's files the way `toolgrade class` does it. */
async function readUpload(folder: string, lab: LabFiles): Promise<{ submission: Submission; notes: string[] }> {
  const items = listFolder(folder).map((entry) => ({ ...entry, onDisk: async () => join(folder, entry.path) }));
  const unpacked = await unpack({ versions: [{ source: folder, items }], notes: [] }, lab);
  return {
    submission: 'submission' in unpacked ? unpacked.submission : await readSubmission([]),
    notes: unpacked.notes,
  };
}

function writePlatformOutput({ files = {}, appends = [], commands = [] }: PlatformOutput): void {
  for (const [path, text] of Object.entries(files)) {
    // The learner may have committed a link or a folder under this name.
    rmSync(path, { recursive: true, force: true });
    if (text !== null) writeFiles(dirname(path), { [basename(path)]: text });
  }
  for (const [path, text] of appends) if (path) appendFileSync(path, text);
  for (const command of commands) print(command);
}
