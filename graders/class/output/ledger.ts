// What earlier runs have seen and written, so that toolgrade can tell its own grades and files from a person's.
import { z } from 'zod';
import { hashOf } from '../../base/hash.ts';
import { writeFiles } from '../../base/write.ts';
import { earlierHandIns, earlierScores } from './scores.ts';
import { bytesAt, readStored } from './stored.ts';

const LEDGER = '.ledger.json';

const GIVEN = z.object({
  /** The scores that the platform may have from toolgrade, oldest first, as shares of full marks. */
  shares: z.array(z.number()),
  comments: z.array(z.string()),
});
export type Given = z.infer<typeof GIVEN>;

/** The fingerprints of a fix, and of the work that it first stood in for. */
const MENDED = z.object({ fix: z.string(), download: z.string() });

const STORED = z.object({
  column: z.string().optional(),
  given: z.array(z.tuple([z.string(), GIVEN])),
  files: z.record(z.string(), z.string()),
  handedIn: z.array(z.string()).optional(),
  mended: z.array(z.tuple([z.string(), MENDED])).optional(),
});

/** If the ledger is lost, every grade and file counts as a person's, and is kept. */
export class Ledger {
  /** The header of the gradebook's column that was last filled in. */
  column: string | undefined;
  /** Every id of each learner whose work an earlier download held. */
  readonly handedIn: Set<string>;
  readonly mended: Map<string, z.infer<typeof MENDED>>;
  readonly #out: string;
  readonly #given: Map<string, Given>;
  /** The hash of each file as it was written. */
  readonly #files: Record<string, string>;

  constructor(out: string, maxScore: number) {
    const stored = readStored(STORED, out, LEDGER) ?? beforeLedgers(out, maxScore);
    this.#out = out;
    this.column = stored.column;
    this.handedIn = new Set(stored.handedIn ?? earlierHandIns(out));
    this.mended = new Map(stored.mended);
    this.#given = new Map(stored.given);
    this.#files = stored.files;
  }

  givenTo(id: string): Given {
    const given = this.#given.get(id) ?? { shares: [], comments: [] };
    this.#given.set(id, given);
    return given;
  }

  /** Whether a file of the output folder is as toolgrade wrote it, was changed since, or was never toolgrade's. */
  stateOf(name: string): 'absent' | 'own' | 'edited' | 'foreign' {
    const bytes = bytesAt(this.#out, name);
    if (!bytes) return 'absent';
    if (this.#files[name] === undefined) return 'foreign';
    return this.wrote(name, bytes) ? 'own' : 'edited';
  }

  wrote(name: string, contents: string | Buffer): boolean {
    return this.#files[name] === hashOf([contents]);
  }

  record(name: string, contents: string | Buffer | undefined): void {
    if (contents === undefined) delete this.#files[name];
    else this.#files[name] = hashOf([contents]);
  }

  save(): void {
    const stored: z.infer<typeof STORED> = {
      column: this.column,
      given: [...this.#given],
      files: this.#files,
      handedIn: [...this.handedIn],
      mended: [...this.mended],
    };
    writeFiles(this.#out, { [LEDGER]: JSON.stringify(stored) });
  }
}

/** Release 0.1.0 kept no ledger. If its last run filled in a gradebook, its class report says so, and in which column. */
function beforeLedgers(out: string, maxScore: number): z.infer<typeof STORED> {
  const column = /^- Filled in \d+ grades under "(.*)", /m.exec(bytesAt(out, 'class.md')?.toString() ?? '')?.[1];
  const gradebook = bytesAt(out, 'gradebook.csv');
  // A run without a gradebook left the file of the run before it, and nothing says whether a person has edited it since.
  const files: Record<string, string> = gradebook && earlierScores(out).size > 0 ? { 'gradebook.csv': '' } : {};
  if (column === undefined || bytesAt(out, 'class.html')) return { given: [], files };
  const given = [...earlierScores(out)].flatMap(([id, standing]): [string, Given][] => {
    const score = Number.parseFloat(standing);
    return Number.isNaN(score) ? [] : [[id, { shares: [score / maxScore], comments: [] }]];
  });
  return { column: column.replace(/\\(.)/g, '$1'), given, files };
}
