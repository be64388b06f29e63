// Each run finds the submission's files, and its case's, as they were handed in. A run that changes them leaves its copy
// behind, and the next gets a new one: the grader never writes in a folder that a living program can rearrange.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { LIMITS, MB } from '../base/limits.ts';
import { discard } from '../base/scratch.ts';
import { isCode, type Submission } from '../submission/submission.ts';
import { type DirectorySnapshot, type Size, snapshotOf, startOf } from './directory-snapshot.ts';
import type { Program } from './language.ts';

/** Files by their paths from the folder that a run starts in. A folder's path, or a link's to one, ends with a slash. */
export type WorldFiles = Record<string, string | { linkTo: string } | { executable: string }>;

/** A file that a run made, altered or removed. `path` is from the folder that it started in; an empty folder's ends with a slash. */
export interface FileChange {
  path: string;
  change: 'made' | 'altered' | 'removed';
  /** The start of what it holds now. */
  text?: string;
}

export interface Copy {
  /** The folder that holds `student/`, and the one that the program starts in. */
  project: string;
  cwd: string;
  /** The world's links that this machine would not make. */
  unmadeLinks: string[];
}

const MAX_CHANGES = 50;
/** Past this much in old copies, the program is restarted so that they can be removed. */
const MAX_LEFT_BYTES = 16 * MB;
const MAX_LEFT_FILES = 2000;
const LONGEST_REST_MS = 1000;

export class Copies {
  /** The one folder that the program may write to. Every copy is inside it. */
  readonly root: string;
  readonly #staging: string;
  #submission: Submission;
  readonly #startsIn: Program['startsIn'];
  /** What `root` held when the run in hand began. */
  #before: Size = { bytes: 0, entries: 0 };
  /** What it held when that run ended, if it was measured then. */
  #after: Size | undefined;
  #clean: { copy: Copy; world: string; survey: DirectorySnapshot } | undefined;
  #restsUntil = 0;

  constructor(folder: string, submission: Submission, startsIn: Program['startsIn']) {
    this.root = join(folder, 'lab');
    this.#staging = join(folder, 'staging');
    this.#submission = submission;
    this.#startsIn = startsIn;
    fs.mkdirSync(this.root);
  }

  get isCluttered(): boolean {
    return (
      this.#before.bytes > MAX_LEFT_BYTES || this.#before.entries > MAX_LEFT_FILES + 2 * this.#submission.files.size
    );
  }

  /** Whether the run that has just ended wrote more than it may. */
  hasEndedOverfull(): boolean {
    this.#after = snapshotOf(this.root);
    return this.#isOverfull(this.#after);
  }

  /** The same while it runs, for polling. Many copies are slow to measure, so it rests for a while after each time that it does. */
  get isSeenOverfull(): boolean {
    const began = performance.now();
    if (began < this.#restsUntil) return false;
    const isOverfull = this.#isOverfull(snapshotOf(this.root));
    this.#restsUntil = performance.now() + Math.min(20 * (performance.now() - began), LONGEST_REST_MS);
    return isOverfull;
  }

  /** From now on, the copies are of `submission`. */
  changeTo(submission: Submission): void {
    this.#submission = submission;
    this.#clean = undefined;
  }

  /** Removes every copy. No program may be running. */
  clear(): void {
    discard(this.root);
    fs.mkdirSync(this.root, { recursive: true });
    this.#clean = undefined;
    this.#after = undefined;
  }

  /** A copy that no run has changed. `worldAt` is told the folder that the program will start in. */
  take(worldAt: (cwd: string) => WorldFiles, grant?: (path: string) => void): Copy {
    if (!this.#clean || this.#clean.world !== JSON.stringify(worldAt(this.#clean.copy.cwd))) {
      const project = join(this.root, randomBytes(4).toString('hex'));
      const cwd = join(project, this.#startsIn);
      const world = worldAt(cwd);
      const copy = { project, cwd, unmadeLinks: this.#stage(world) };
      const survey = snapshotOf(this.#staging);
      // Children go before their folder, so that the running program cannot swap a path for a link meanwhile.
      for (const path of ['', ...survey.stamps.keys()].reverse()) grant?.(join(this.#staging, path));
      const left = this.#after ?? snapshotOf(this.root);
      fs.renameSync(this.#staging, project);
      this.#clean = { copy, world: JSON.stringify(world), survey };
      this.#before = {
        bytes: left.bytes + survey.bytes + fs.lstatSync(project).size,
        entries: left.entries + survey.entries + 1,
      };
      this.#after = undefined;
    }
    return this.#clean.copy;
  }

  /** What has happened to the copy since it was taken. */
  changes(): FileChange[] {
    if (!this.#clean) return [];
    const { copy, survey } = this.#clean;
    const { stamps } = snapshotOf(copy.project);
    const paths = [...new Set([...survey.stamps.keys(), ...stamps.keys()])].filter(
      (path) => survey.stamps.get(path) !== stamps.get(path),
    );
    if (paths.length > 0) this.#clean = undefined;
    const parents = new Set(paths.map((path) => posix.dirname(path)));
    return paths
      .filter((path) => stamps.get(path) !== 'folder' || !parents.has(path))
      .slice(0, MAX_CHANGES)
      .map((inProject) => {
        const path = posix.relative(`/${this.#startsIn}`, `/${inProject}`);
        if (!stamps.has(inProject)) return { path, change: 'removed' };
        if (stamps.get(inProject) === 'folder') return { path: `${path}/`, change: 'made' };
        return {
          path,
          change: survey.stamps.has(inProject) ? 'altered' : 'made',
          text: startOf(join(copy.project, inProject)),
        };
      });
  }

  #isOverfull({ bytes, entries }: Size): boolean {
    return bytes - this.#before.bytes > LIMITS.writtenBytes || entries - this.#before.entries > LIMITS.writtenFiles;
  }

  /** Writes a copy, and gives the links that are missing from it. */
  #stage(world: WorldFiles): string[] {
    const { files, folders, dotenv } = this.#submission;
    const contents = new Map<string, Buffer | WorldFiles[string]>();
    // Data files lie in both folders, since either may be the one that their author runs the program from.
    for (const home of new Set(['student', this.#startsIn])) {
      const isWanted = (path: string): boolean => home === 'student' || !(isCode(path) || /^student(\/|$)/.test(path));
      for (const path of folders.filter(isWanted)) contents.set(posix.join(home, path, '/'), '');
      for (const [path, bytes] of files) if (isWanted(path)) contents.set(posix.join(home, path), bytes);
    }
    // What the learner's own runs left under a name that the case provides would spoil the case.
    const topOf = (path: string): string => posix.relative(`/${this.#startsIn}`, `/${path}`).split('/')[0] ?? '';
    const provided = new Set(Object.keys(world).map((path) => path.split('/')[0]));
    for (const path of contents.keys()) if (provided.has(topOf(path))) contents.delete(path);
    for (const [path, entry] of Object.entries(world)) contents.set(posix.join(this.#startsIn, path), entry);
    for (const path of ['.env', 'student/.env']) contents.set(path, dotenv);

    discard(this.#staging);
    fs.mkdirSync(this.#staging, { mode: 0o700 });
    const unmadeLinks: string[] = [];
    for (const [path, entry] of contents) {
      const target = join(this.#staging, path);
      fs.mkdirSync(path.endsWith('/') ? target : dirname(target), { recursive: true });
      if (typeof entry === 'object' && 'linkTo' in entry) {
        if (!tryToLink(entry.linkTo, target)) unmadeLinks.push(posix.relative(`/${this.#startsIn}`, `/${path}`));
      } else if (typeof entry === 'object' && 'executable' in entry)
        fs.writeFileSync(target, entry.executable, { mode: 0o755 });
      else if (!path.endsWith('/')) fs.writeFileSync(target, entry);
    }
    return unmadeLinks;
  }
}

/** Windows lets anyone link to a folder, but to a file only in Developer Mode. Wine says that it has, and makes neither. */
function tryToLink(linkTo: string, path: string): boolean {
  try {
    fs.symlinkSync(linkTo.replace(/\/$/, ''), path, linkTo.endsWith('/') ? 'junction' : 'file');
  } catch (error) {
    if (process.platform !== 'win32') throw error;
  }
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}
