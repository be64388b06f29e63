// Keeps a class's scores up to date with the instructor's files. The work is graded once and remembered, so a new mark
// takes effect at once. Reports and sheets take longer, and are written only when they are wanted.
import { resolve } from 'node:path';
import { errorMessageOf } from '../../base/errors.ts';
import type { GradedWork } from '../batch.ts';
import { type Batch, ClassRun, type OpenClass } from '../class-run.ts';
import type { ClassResults } from '../learners/row.ts';
import { hashOfMarks } from '../output/grades-to-publish.ts';
import type { ClassJobs } from '../workers/jobs.ts';
import { MarksFile } from './marks-file.ts';
import { markedClass } from './page-state.ts';
import type { PageState } from './protocol.ts';

const DOWNLOADS = ['gradebook.csv', 'feedback.zip', 'grades.csv'];

export class LiveClass {
  readonly opened: OpenClass;
  /** What grading found, by the learner's folder. */
  readonly memory = new Map<string, GradedWork>();
  state: PageState;
  /** The files as they were last read. */
  run: ClassRun;
  marksFile: MarksFile;
  /** The hash of each of the instructor's files when it was last read, by its path. */
  #hashes: Record<string, string> = {};
  /** Uses the work that is remembered, and writes no report. */
  readonly #batch: Batch;

  /** Throws if one of the instructor's files is bad. */
  constructor(opened: OpenClass, jobs: ClassJobs) {
    this.opened = opened;
    this.#batch = { workers: jobs, memory: this.memory, wantsReport: () => false };
    this.run = new ClassRun(opened);
    this.marksFile = new MarksFile(opened.out);
    this.state = { revision: 0, progress: { done: 0, total: this.run.learners.length } };
  }

  update(changes: Partial<PageState>): void {
    this.state = { ...this.state, ...changes, revision: this.state.revision + 1 };
  }

  /** Whether a sheet or a fix has changed since it was read. */
  get isOutdated(): boolean {
    const hasChanged = ([path, hash]: [string, string]): boolean =>
      hashOfMarks(resolve(this.opened.out, path)) !== hash;
    return this.state.problem !== undefined || Object.entries(this.#hashes).some(hasChanged);
  }

  /** Scores the class with `draft` as its marks.csv, and records nothing. */
  tryOut(draft: Buffer): Promise<ClassResults> {
    return new ClassRun(this.opened, draft).score(this.#batch);
  }

  async writeReport(folder: string): Promise<void> {
    await new ClassRun(this.opened).score({ ...this.#batch, wantsReport: (row) => row.folder === folder });
  }

  /** Reads the files again, and shows the scores. To `write` is to do all that `toolgrade class` does besides. */
  async refresh(mode: 'show' | 'write', batch: Partial<Batch> = {}): Promise<void> {
    const { out, roster, gradebook } = this.opened;
    try {
      const peopleHashes = [roster, gradebook].flatMap((path) => (path ? [[resolve(path), hashOfMarks(path)]] : []));
      const [run, marksFile] = [new ClassRun(this.opened), new MarksFile(out)];
      const written =
        mode === 'write' ? await run.write({ ...this.#batch, wantsReport: () => true, ...batch }) : undefined;
      const results = written?.graded ?? (await run.show(this.#batch));
      this.#hashes = { ...Object.fromEntries(peopleHashes), ...(written?.inputs ?? run.marks.fingerprint).sheets };
      Object.assign(this, { run, marksFile });
      const upload = written && {
        files: DOWNLOADS.filter((name) => written.names.includes(name)),
        // These are only the notices that writing added, since the page shows the others already.
        notices: written.overview.notices.slice(results.notices.length),
        changes: written.changes,
        kept: [...written.kept].map(([{ folder }, note]) => ({ folder, note })),
      };
      this.update({ marked: { ...markedClass(results, run, marksFile), upload }, problem: undefined });
    } catch (error) {
      if (this.state.problem !== errorMessageOf(error)) this.update({ problem: errorMessageOf(error) });
      throw error;
    }
  }
}
