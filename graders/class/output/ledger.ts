// The ledger is an output folder's record of earlier runs. With it, toolgrade can tell its own grades from a person's.
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { type Files, writeFiles } from '../../base/write.ts';
import { qualifiedId } from '../identity/ids.ts';
import type { Learner } from '../learners/row.ts';
import {
  FORMAT_VERSION,
  LEDGER_FILE,
  LEDGER_SCHEMA,
  type LearnerRecord,
  newLearnerRecord,
  type StoredLedger,
} from './formats.ts';
import { migratedKey, migrateOutputFolder } from './migrations.ts';
import { readIfPresent, readValidatedJson } from './read.ts';

/** Nothing is written until `save` is called, so a run that is refused leaves the folder as it was. */
export class Ledger {
  readonly out: string;
  /** Whether the folder was in an older format when it was opened. */
  readonly isMigrated: boolean;
  /** The header of the Canvas column that was last filled in. */
  column: string | undefined;
  readonly #stored: StoredLedger;
  /** Files that were converted from an older format, and that `save` has yet to write. */
  #migrated: Files;
  readonly #byKey = new Map<string, LearnerRecord>();
  readonly #ofThisRun = new Map<string, LearnerRecord>();

  constructor(out: string) {
    const { version = 0 } = readValidatedJson(z.object({ version: z.number() }), out, LEDGER_FILE) ?? {};
    if (version > FORMAT_VERSION)
      throw new InputError(`${out} was written by a newer toolgrade. Upgrade this one, or use another --out.`);
    const current = readValidatedJson(LEDGER_SCHEMA, out, LEDGER_FILE);
    const { ledger, files } = current ? { ledger: current, files: {} } : migrateOutputFolder(out);
    this.out = out;
    this.isMigrated = !current;
    this.column = ledger.column;
    this.#stored = ledger;
    this.#migrated = files;
    for (const record of ledger.learners) for (const key of record.keys) this.#byKey.set(key, record);
  }

  /** Reads one of the folder's hidden files, converted to the current format if necessary. */
  read(name: string): string | undefined {
    return (this.#migrated[name] ?? readIfPresent(this.out, name))?.toString();
  }

  /** Ties the folder to one lab, and throws for any other, since the ledger would confuse the two labs' grades. */
  useForLab(lab: string): void {
    const earlier = this.#stored.lab ?? lab;
    if (earlier !== lab)
      throw new InputError(
        `${this.out} has the grades of the lab ${earlier}. Give ${lab} a folder of its own with --out.`,
      );
    this.#stored.lab = lab;
  }

  /** Ties the folder to one assignment in each Canvas course, and throws for a second assignment of the same course. */
  useForAssignment(course: string, assignment: string): void {
    const earlier = this.#stored.published[course] ?? assignment;
    if (earlier !== assignment)
      throw new InputError(
        `${this.out} was published to assignment ${earlier} of this course, and this is ${assignment}. Grade this one into a folder of its own with --out.`,
      );
    this.#stored.published[course] = assignment;
  }

  /**
   * Returns the learner's record, merged from the records under any of their ids. One run may know a learner only by
   * their roster id, and the next by their Canvas or Moodle id.
   */
  recordOf({ id, ids }: Pick<Learner, 'id' | 'ids'>): LearnerRecord {
    const known = this.#ofThisRun.get(id);
    if (known) return known;
    const keys = ids.map(qualifiedId);
    const migrated = [
      id,
      ...ids.filter(({ kind }) => kind !== 'canvas' && kind !== 'moodle').map(({ value }) => value),
    ].map(migratedKey);
    const found = new Set([...keys, ...migrated].map((key) => this.#byKey.get(key)));
    const earlier = this.#stored.learners.filter((record) => found.has(record));
    const record = newLearnerRecord({
      ...Object.assign({}, ...earlier),
      keys,
      hasHandedIn: earlier.some(({ hasHandedIn }) => hasHandedIn),
      marks: Object.assign({}, ...earlier.map(({ marks }) => marks)),
      shares: earlier.findLast(({ shares }) => shares.length > 0)?.shares,
      comments: [...new Set(earlier.flatMap(({ comments }) => comments))],
    });
    for (const old of earlier) old.keys = old.keys.filter((key) => !keys.includes(key) && !migrated.includes(key));
    for (const key of migrated) this.#byKey.delete(key);
    this.#stored.learners.push(record);
    this.#ofThisRun.set(id, record);
    return record;
  }

  save(): void {
    const learners = this.#stored.learners.filter(({ keys }) => keys.length > 0);
    const stored: StoredLedger = { ...this.#stored, column: this.column, learners };
    // The ledger is written last, so that an interrupted migration runs again.
    writeFiles(this.out, { ...this.#migrated, [LEDGER_FILE]: JSON.stringify(stored) });
    this.#migrated = {};
  }
}
