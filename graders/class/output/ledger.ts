// The ledger is an output folder's one record of earlier runs: what they showed, what each mark was given for, and which
// grades are toolgrade's own.

import { InputError } from '../../base/errors.ts';
import { type Files, writeFiles } from '../../base/write.ts';
import { qualifiedId } from '../identity/ids.ts';
import type { Learner } from '../learners/row.ts';
import { openOutputFolder } from '../upgrade/migrations.ts';
import { migratedKey } from '../upgrade/old-formats.ts';
import { LEDGER_FILE, type LearnerRecord, newLearnerRecord, type StoredLedger } from './formats.ts';
import { readIfPresent } from './read.ts';

/** Nothing is written until `save` is called, so a run that is refused leaves the folder as it was. */
export class Ledger {
  readonly out: string;
  /** The format that the folder had when it was opened. */
  readonly format: number;
  readonly stored: StoredLedger;
  /** Files that were converted from an older format, and that `save` has yet to write. */
  #migrated: Files;
  readonly #byKey = new Map<string, LearnerRecord>();
  readonly #ofThisRun = new Map<string, LearnerRecord>();

  constructor(out: string) {
    const { ledger, files, format } = openOutputFolder(out);
    this.out = out;
    this.format = format;
    this.stored = ledger;
    this.#migrated = files;
    for (const record of ledger.learners) for (const key of record.keys) this.#byKey.set(key, record);
  }

  /** Reads one of the folder's hidden files, converted to the current format if necessary. */
  read(name: string): string | undefined {
    return (this.#migrated[name] ?? readIfPresent(this.out, name))?.toString();
  }

  /**
   * Ties the folder to one lab, and throws for any other, since the ledger would confuse the two labs' grades. Results
   * that name no lab are from format 1, which had only `firstLab`.
   */
  useForLab(lab: string, firstLab = lab): void {
    const earlier = this.stored.lab ?? (this.stored.fullMarks.length > 0 ? firstLab : lab);
    if (earlier !== lab)
      throw new InputError(
        `${this.out} has the grades of the lab ${earlier}. Give ${lab} a folder of its own with --out.`,
      );
    this.stored.lab = lab;
  }

  /** Ties the folder to one assignment in each Canvas course, and throws for a second assignment of the same course. */
  useForAssignment(course: string, assignment: string): void {
    const earlier = this.stored.published[course] ?? assignment;
    if (earlier !== assignment)
      throw new InputError(
        `${this.out} was published to assignment ${earlier} of this course, and this is ${assignment}. Grade this one into a folder of its own with --out.`,
      );
    this.stored.published[course] = assignment;
  }

  /** Whether an earlier run had a learner with this id, with or without its kind. */
  knows(id: string): boolean {
    const wanted = id.toLowerCase();
    const isWanted = (key: string): boolean => key === wanted || key.slice(key.indexOf(':') + 1) === wanted;
    return this.stored.learners.some(({ keys }) => keys.some((key) => isWanted(key.toLowerCase())));
  }

  /**
   * Returns the learner's record, merged from the records under any of their ids. One run may know a learner only by
   * their roster id, and the next by their Canvas or Moodle id.
   */
  recordOf({ id, ids }: Pick<Learner, 'id' | 'ids'>): LearnerRecord {
    const known = this.#ofThisRun.get(id);
    if (known) return known;
    // A record from an older format is found by an id without its kind, and only by the first learner who has that id.
    const plainIds = [id, ...ids.flatMap(({ kind, value }) => (kind === 'canvas' || kind === 'moodle' ? [] : value))];
    const keys = [...ids.map(qualifiedId), ...plainIds.map(migratedKey)];
    const found = new Set(keys.map((key) => this.#byKey.get(key)));
    const earlier = this.stored.learners.filter((record) => found.has(record));
    const record = earlier.reduce(mergeRecords, newLearnerRecord(ids.map(qualifiedId)));
    // The merged record takes these keys over, and `save` drops a record that is left with none.
    for (const old of earlier)
      Object.assign(old, { keys: old.keys.filter((key) => !keys.includes(key)), id: undefined });
    for (const key of plainIds.map(migratedKey)) this.#byKey.delete(key);
    this.stored.learners.push(record);
    this.#ofThisRun.set(id, record);
    return record;
  }

  save(): void {
    const learners = this.stored.learners.filter(({ keys }) => keys.length > 0);
    // The ledger is written last, so that an interrupted migration runs again.
    writeFiles(this.out, { ...this.#migrated, [LEDGER_FILE]: JSON.stringify({ ...this.stored, learners }) });
    this.#migrated = {};
  }
}

const uniqueBy = <Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

/** Adds a later record of the same learner to `merged`. A mark stays with the work that it was first met with. */
const mergeRecords = (merged: LearnerRecord, later: LearnerRecord): LearnerRecord => ({
  ...merged,
  ...later,
  keys: merged.keys,
  id: later.id ?? merged.id,
  hasHandedIn: merged.hasHandedIn || later.hasHandedIn,
  shown: uniqueBy([...merged.shown, ...later.shown], ({ at }) => at).sort((a, b) => a.at - b.at),
  marks: { ...later.marks, ...merged.marks },
  typed: uniqueBy([...merged.typed, ...later.typed], ({ file }) => file),
  shares: later.shares.length > 0 ? later.shares : merged.shares,
  comments: [...new Set([...merged.comments, ...later.comments])],
});
