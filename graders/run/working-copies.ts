// Every run starts in an unmodified copy of the submission, with its test case's files added. If a run changes its
// copy, the next run gets a new one. The old one is not repaired, because it is unsafe for the grader to write in a
// folder where a running program could swap a file for a link.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, join, posix } from 'node:path';
import { LIMITS, MB } from '../base/limits.ts';
import { removeFolder } from '../base/scratch.ts';
import { tryToLink } from '../base/write.ts';
import { isCode, type Submission } from '../submission/submission.ts';
import {
  type DirectorySize,
  type DirectorySnapshot,
  readFileStart,
  takeDirectorySnapshot,
} from './directory-snapshot.ts';
import type { Program } from './language.ts';

/**
 * A test case's files, by path from the program's working directory. End a path with a slash for a folder, and end
 * `linkTo` with a slash for a link to a folder.
 */
export type WorldFiles = Record<string, string | { linkTo: string } | { executable: string }>;

/**
 * A file that a run created, changed or deleted. `path` is relative to the program's working directory, and ends with a
 * slash for an empty folder.
 */
export interface FileChange {
  path: string;
  change: 'made' | 'altered' | 'removed';
  /** The beginning of the file's new contents. */
  text?: string;
}

export interface WorkingCopy {
  /** `project` is the folder that contains `student/`, and `cwd` is the program's working directory. */
  project: string;
  cwd: string;
  /** The test case's symbolic links that this machine could not create. */
  failedSymlinks: string[];
}

const MAX_FILE_CHANGES_RECORDED = 50;
/** When old copies exceed these limits, the learner's process is restarted so that they can be deleted safely. */
const MAX_OLD_COPY_BYTES = 16 * MB;
const MAX_OLD_COPY_FILES = 2000;
/** After measuring the disk, the grader pauses this many times as long as that took, up to the maximum. */
const POLL_PAUSE_FACTOR = 20;
const MAX_POLL_PAUSE_MS = 1000;

/** Also removes a byte order mark. Latin-1 maps each byte to one character, so all other bytes are kept as they are. */
const withUnixLineEndings = (script: Buffer | string): Buffer =>
  Buffer.from(
    Buffer.from(script)
      .toString('latin1')
      .replace(/^\xEF\xBB\xBF|\r(?=\n)/g, ''),
    'latin1',
  );

export class WorkingCopies {
  /** The one folder that the program may write to. Every copy is inside it. */
  readonly root: string;
  /** A copy is written here, out of the program's reach, and is then moved into `root`. */
  readonly #staging: string;
  #submission: Submission;
  readonly #startsIn: Program['startsIn'];
  /** The size of `root` when the current run began. */
  #sizeBeforeRun: DirectorySize = { bytes: 0, entries: 0 };
  /** The size of each copy, by its folder's name, when its last run ended. */
  readonly #copySizes = new Map<string, DirectorySize>();
  /** The last copy, for as long as no run has changed it. `caseFilesJson` holds the test case's files in it. */
  #unchanged: { copy: WorkingCopy; caseFilesJson: string; snapshot: DirectorySnapshot } | undefined;
  #nextPollAt = 0;

  constructor(folder: string, submission: Submission, startsIn: Program['startsIn']) {
    this.root = join(folder, 'lab');
    this.#staging = join(folder, 'staging');
    this.#submission = submission;
    this.#startsIn = startsIn;
    fs.mkdirSync(this.root);
  }

  get needsCleanup(): boolean {
    return (
      this.#sizeBeforeRun.bytes > MAX_OLD_COPY_BYTES ||
      this.#sizeBeforeRun.entries > MAX_OLD_COPY_FILES + 2 * this.#submission.files.size
    );
  }

  /** True if the run that has just ended wrote more than the disk limit allows. Call `changes` first. */
  exceededDiskLimit(): boolean {
    return this.#isOverDiskLimit(this.#knownSize());
  }

  /**
   * True if the running program is over the disk limit. Measuring many copies is slow, so after each measurement this
   * returns false for a while without measuring.
   */
  pollDiskLimit(): boolean {
    const began = performance.now();
    if (began < this.#nextPollAt) return false;
    const isOverDiskLimit = this.#isOverDiskLimit(takeDirectorySnapshot(this.root));
    this.#nextPollAt = performance.now() + Math.min(POLL_PAUSE_FACTOR * (performance.now() - began), MAX_POLL_PAUSE_MS);
    return isOverDiskLimit;
  }

  /** The paths outside every copy: in the program's home, or in its temporary folder. */
  listOtherFiles(): string[] {
    return [...takeDirectorySnapshot(this.root, this.#copySizes).fingerprints.keys()];
  }

  /** Makes later copies from a different submission. */
  setSubmission(submission: Submission): void {
    this.#submission = submission;
    this.#unchanged = undefined;
  }

  /** Deletes every copy. Call it only while no learner's process is running. */
  clear(): void {
    removeFolder(this.root);
    fs.mkdirSync(this.root, { recursive: true });
    this.#unchanged = undefined;
    this.#copySizes.clear();
  }

  /**
   * Returns an unmodified copy, reusing the last one if possible. `grant` gives the sandbox's user access to a path.
   */
  take(caseFilesFor: (cwd: string) => WorldFiles, grant?: (path: string) => void): WorkingCopy {
    if (!this.#unchanged || this.#unchanged.caseFilesJson !== JSON.stringify(caseFilesFor(this.#unchanged.copy.cwd))) {
      const project = join(this.root, randomBytes(4).toString('hex'));
      const cwd = join(project, this.#startsIn);
      const caseFiles = caseFilesFor(cwd);
      const copy = { project, cwd, failedSymlinks: this.#writeStagingCopy(caseFiles) };
      const snapshot = takeDirectorySnapshot(this.#staging);
      // Grant access to files before their folder, so that the running program cannot swap one for a link meanwhile.
      for (const path of ['', ...snapshot.fingerprints.keys()].reverse()) grant?.(join(this.#staging, path));
      fs.renameSync(this.#staging, project);
      this.#unchanged = { copy, caseFilesJson: JSON.stringify(caseFiles), snapshot };
      this.#recordSize(project, snapshot);
      this.#sizeBeforeRun = this.#knownSize();
    }
    return this.#unchanged.copy;
  }

  /** The files that have changed in the copy that `take` last returned. */
  changes(): FileChange[] {
    if (!this.#unchanged) return [];
    const { copy, snapshot } = this.#unchanged;
    const now = takeDirectorySnapshot(copy.project);
    const { fingerprints } = now;
    this.#recordSize(copy.project, now);
    const paths = [...new Set([...snapshot.fingerprints.keys(), ...fingerprints.keys()])].filter(
      (path) => snapshot.fingerprints.get(path) !== fingerprints.get(path),
    );
    if (paths.length > 0) this.#unchanged = undefined;
    const parents = new Set(paths.map((path) => posix.dirname(path)));
    return paths
      .filter((path) => fingerprints.get(path) !== 'folder' || !parents.has(path))
      .slice(0, MAX_FILE_CHANGES_RECORDED)
      .map((inProject) => {
        const path = posix.relative(`/${this.#startsIn}`, `/${inProject}`);
        if (!fingerprints.has(inProject)) return { path, change: 'removed' };
        if (fingerprints.get(inProject) === 'folder') return { path: `${path}/`, change: 'made' };
        return {
          path,
          change: snapshot.fingerprints.has(inProject) ? 'altered' : 'made',
          text: readFileStart(join(copy.project, inProject)),
        };
      });
  }

  #recordSize(project: string, { bytes, entries }: DirectorySize): void {
    const own = fs.lstatSync(project, { throwIfNoEntry: false })?.size ?? 0;
    this.#copySizes.set(basename(project), { bytes: bytes + own, entries: entries + 1 });
  }

  /**
   * The size of `root`, without measuring the copies again, which would take quadratic time in the number of runs.
   * `pollDiskLimit` measures everything, so it still finds what a program writes into an older copy.
   */
  #knownSize(): DirectorySize {
    const sizes = [takeDirectorySnapshot(this.root, this.#copySizes), ...this.#copySizes.values()];
    return sizes.reduce((a, b) => ({ bytes: a.bytes + b.bytes, entries: a.entries + b.entries }));
  }

  #isOverDiskLimit({ bytes, entries }: DirectorySize): boolean {
    return (
      bytes - this.#sizeBeforeRun.bytes > LIMITS.writtenBytes ||
      entries - this.#sizeBeforeRun.entries > LIMITS.writtenFiles
    );
  }

  /** Writes a copy to the staging folder, and returns the symbolic links that could not be created. */
  #writeStagingCopy(caseFiles: WorldFiles): string[] {
    const { files, folders, dotenv } = this.#submission;
    const contents = new Map<string, Buffer | WorldFiles[string]>();
    // Data files go in both `student/` and its parent, since the learner may run the program from either.
    for (const home of new Set(['student', this.#startsIn])) {
      const isWanted = (path: string): boolean => home === 'student' || !(isCode(path) || /^student(\/|$)/.test(path));
      for (const path of folders.filter(isWanted)) contents.set(posix.join(home, path, '/'), '');
      for (const [path, bytes] of files) if (isWanted(path)) contents.set(posix.join(home, path), bytes);
    }
    // Drop submitted files that have the same name as one of the test case's, such as leftovers of the learner's own
    // runs.
    const topLevelName = (path: string): string => posix.relative(`/${this.#startsIn}`, `/${path}`).split('/')[0] ?? '';
    const provided = new Set(Object.keys(caseFiles).map((path) => path.split('/')[0]));
    provided.delete('student');
    for (const path of contents.keys()) if (provided.has(topLevelName(path))) contents.delete(path);
    for (const [path, entry] of Object.entries(caseFiles)) contents.set(posix.join(this.#startsIn, path), entry);
    for (const path of ['.env', 'student/.env']) contents.set(path, caseFiles['.env'] ?? dotenv);

    removeFolder(this.#staging);
    fs.mkdirSync(this.#staging, { mode: 0o700 });
    const failedSymlinks: string[] = [];
    for (const folder of new Set([...contents.keys()].map((path) => path.replace(/[^/]*$/, ''))))
      fs.mkdirSync(join(this.#staging, folder), { recursive: true });
    for (const [path, entry] of contents) {
      const target = join(this.#staging, path);
      if (typeof entry === 'object' && 'linkTo' in entry) {
        if (!tryToLink(entry.linkTo, target)) failedSymlinks.push(posix.relative(`/${this.#startsIn}`, `/${path}`));
      } else if (typeof entry === 'object' && 'executable' in entry)
        fs.writeFileSync(target, entry.executable, { mode: 0o755 });
      // A script keeps its right to run, which a zip or an upload does not record, and a shell cannot read CRLF.
      else if (path.endsWith('.sh') || entry.slice(0, 2).toString() === '#!')
        fs.writeFileSync(target, withUnixLineEndings(entry), { mode: 0o755 });
      else if (!path.endsWith('/')) fs.writeFileSync(target, entry);
    }
    return failedSymlinks;
  }
}
