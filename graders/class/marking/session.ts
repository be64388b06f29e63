// Carries out what the marking page asks for, one request at a time: changes to marks.csv, and fixes, which are
// corrected copies of a learner's work. A change is on the disk before it is answered.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { InputError } from '../../base/errors.ts';
import { writeFiles } from '../../base/write.ts';
import type { Learner } from '../learners/row.ts';
import { MARKS_FILE } from '../marks/class-marks.ts';
import { inertCell } from '../output/grades-sheet.ts';
import { readIfPresent } from '../output/read.ts';
import { editableFiles, fixPathOf, makeFix, partsOf } from './fixes.ts';
import type { LiveClass } from './live-class.ts';
import { CHANGED_ELSEWHERE, keyOfRow, type RowChange, subjectOf } from './marks-file.ts';
import type { FixChoice, MarkEdit, PageState, Preview, Saved, Work } from './protocol.ts';
import { referenceTo } from './references.ts';

export class MarkingSession {
  readonly #live: LiveClass;
  readonly #queue = pLimit(1);
  readonly #undos: (() => Promise<Saved>)[] = [];

  constructor(live: LiveClass) {
    this.#live = live;
  }

  /** Runs `work` after the earlier requests, on the files as they are now. All but `state` must be called inside it. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#queue(async () => {
      if (!this.#live.state.marked) throw new InputError('The class is still being graded.');
      if (this.#live.isOutdated) await this.#readOutsideEdits();
      return work();
    });
  }

  /** Picks up edits that were made outside the page, unless the server is busy. A bad file shows in the state. */
  async state(): Promise<PageState> {
    if (this.#live.state.marked && this.#queue.activeCount === 0) await this.inTurn(async () => {}).catch(() => {});
    return this.#live.state;
  }

  async preview(version: string, edits: MarkEdit[]): Promise<Preview> {
    const { rows } = await this.#live.tryOut(this.#live.marksFile.with(this.#rowChanges(version, edits)));
    return rows.map(({ folder, score }) => ({ folder, score }));
  }

  saveMarks(version: string, edits: MarkEdit[]): Promise<Saved> {
    return this.#changeRows(this.#rowChanges(version, edits));
  }

  async saveFix(version: string, folder: string, choice: FixChoice): Promise<Saved> {
    const { opened, run, memory } = this.#live;
    this.#assertCurrent(version);
    const learner = this.#learnerIn(folder);
    const path = fixPathOf(learner, run.learners, opened.out);
    const before = readIfPresent(opened.out, path);
    const after = await makeFix(choice, learner, memory.get(folder)?.submission, opened.course.files);
    return this.#changeFix(path, before, after);
  }

  async undo(id: number): Promise<Saved> {
    const undo = this.#undos[id];
    if (!undo) throw new InputError('There is no such change to undo.');
    await undo();
    if (this.#live.state.lost?.undo === id) this.#live.update({ lost: undefined });
    return { state: this.#live.state };
  }

  /** Grades again the work that the grader could not finish. */
  async retry(): Promise<Saved> {
    const { memory } = this.#live;
    for (const [folder, { found }] of memory) if (found.status === 'error') memory.delete(folder);
    await this.#live.refresh('show');
    return { state: this.#live.state };
  }

  async workOf(folder: string): Promise<Work> {
    const lab = this.#live.opened.course.files;
    const parts = await partsOf(this.#learnerIn(folder), lab);
    return {
      files: editableFiles(this.#live.memory.get(folder)?.submission, lab),
      parts: parts.map(({ name, submission: { hash } }) => ({ name, hash })),
    };
  }

  async reportOf(folder: string): Promise<string | undefined> {
    await this.#live.writeReport(this.#learnerIn(folder).folder);
    return readIfPresent(this.#live.opened.out, folder, 'report.html')?.toString();
  }

  /** Brings every file in the output folder up to date. */
  async writeOutput(): Promise<Saved> {
    if (!this.#live.state.marked?.upload) await this.#live.refresh('write');
    return { state: this.#live.state };
  }

  async download(name: string): Promise<Buffer | undefined> {
    const { state } = await this.writeOutput();
    return state.marked?.upload?.files.includes(name) ? readFileSync(join(this.#live.opened.out, name)) : undefined;
  }

  /** A spreadsheet that was left open saves its old rows over the page's new ones, so the page offers to put them back. */
  async #readOutsideEdits(): Promise<void> {
    const before = this.#live.marksFile.rows;
    await this.#live.refresh('show');
    const subjects = new Set(this.#live.marksFile.rows.map(({ cells }) => subjectOf(cells)));
    const lost = before.flatMap(({ cells }) => (subjects.has(subjectOf(cells)) ? [] : { after: cells }));
    if (lost.length > 0)
      this.#live.update({ lost: { count: lost.length, undo: this.#undoable(() => this.#changeRows(lost)) } });
  }

  /** Stores `undo`, and returns the number by which the page can ask for it. */
  #undoable(undo: () => Promise<Saved>): number {
    return this.#undos.push(undo) - 1;
  }

  /** `version` identifies the work and the points that the page showed when the change was made. */
  #assertCurrent(version: string): void {
    if (version !== this.#live.state.marked?.version)
      throw new InputError('Some work was graded again after this page was drawn, so nothing was saved. Look again.');
  }

  #learnerIn(folder: string): Learner {
    const learner = this.#live.run.learners.find((each) => each.folder === folder);
    if (!learner) throw new InputError('The class has no such learner.');
    return learner;
  }

  #rowChanges(version: string, edits: MarkEdit[]): RowChange[] {
    this.#assertCurrent(version);
    const byKey = new Map(this.#live.marksFile.rows.map(({ cells }) => [keyOfRow(cells), cells]));
    return edits.map(({ key, cells, folder, isShared }) => {
      const before = key === undefined ? undefined : byKey.get(key);
      if (key !== undefined && !before) throw new InputError(CHANGED_ELSEWHERE);
      const whom = before ?? (folder === undefined ? {} : this.#cellsNaming(this.#learnerIn(folder), isShared));
      const typed = Object.entries(cells ?? {}).map(([field, cell]) => [field, cell.trim().normalize()]);
      return { before, after: cells && { ...whom, ...Object.fromEntries(typed), version } };
    });
  }

  #cellsNaming(learner: Learner, isShared = false): { id: string; name: string } {
    const { learners } = this.#live.run;
    const group = isShared && learner.group !== undefined && learners.filter((each) => each.group === learner.group);
    const id = referenceTo(group || [learner], learners);
    if (id === undefined) throw new InputError(`No id fits only ${learner.id}. Give them one in the roster.`);
    return { id: inertCell(id), name: group ? '' : inertCell(learner.name ?? '') };
  }

  async #changeRows(changes: RowChange[]): Promise<Saved> {
    const { marksFile } = this.#live;
    const draft = marksFile.with(changes);
    // This throws for a row that `toolgrade class` would refuse, so such a row never reaches the file.
    await this.#live.tryOut(draft);
    await this.#replace(MARKS_FILE, marksFile.bytes, draft);
    const reverse = changes.map(({ before, after }) => ({ before: after, after: before })).reverse();
    return { state: this.#live.state, undo: this.#undoable(() => this.#changeRows(reverse)) };
  }

  async #changeFix(path: string, before: Buffer | undefined, after: Buffer | undefined): Promise<Saved> {
    await this.#replace(path, before, after);
    return { state: this.#live.state, undo: this.#undoable(() => this.#changeFix(path, after, before)) };
  }

  /** Replaces or removes a file, unless someone else has changed it, and scores the class again. */
  async #replace(path: string, before: Buffer | undefined, after: Buffer | undefined): Promise<void> {
    const { out } = this.#live.opened;
    const none = Buffer.alloc(0);
    if (!(readIfPresent(out, path) ?? none).equals(before ?? none))
      throw new InputError(`${join(out, path)} was changed meanwhile, so nothing was saved. Look again.`);
    if (after) writeFiles(out, { [path]: after }, { flush: true });
    else rmSync(join(out, path), { force: true });
    await this.#live.refresh('show');
  }
}
