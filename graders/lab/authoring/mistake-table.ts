// Declares related mistakes (known errors, each with a code, a condition and a hint) as the rows of a table, so that
// what they have in common is written once. The subject is the run that is being judged.
import type { Place } from '../../run/outcome.ts';
import type { Seen, WithSource } from '../case.ts';
import { anyOf, type Diagnosis, type MistakeDeclaration, mistake } from './mistake.ts';
import { stopDetails, uncaughtErrorMatching } from './mistakes/stops.ts';

/** A fixed value, or a function that computes it from the subject and from what the row's `when` returned. */
type Cell<Subject, Found, Value> = Value | ((subject: Subject, found: Found) => Value);

/** A table gives these for all of its rows, and a row may give its own. */
interface Columns<Subject extends Seen, Found = unknown> extends Pick<MistakeDeclaration<Subject>, 'step' | 'explain'> {
  /** A row applies if both the table's condition and its own hold. One that is left out always holds. */
  when?(subject: Subject): Found | false | undefined;
  expected: Cell<Subject, Found, string>;
  seen: Cell<Subject, Found, string>;
  where?: Cell<Subject, Found, Place | undefined>;
  input?: Cell<Subject, Found, string | undefined>;
  remark?: Cell<Subject, Found, string | undefined>;
  sharedCause?: Cell<Subject, Found, string | undefined>;
}

/** A row with `error` applies only if the run ended in an error that matches, and it reports that error and its line. */
export type Row<Subject extends Seen, Found = unknown> = Partial<Columns<Subject, Found>> & {
  code: string;
  hint: Cell<WithSource<Subject>, Found, string>;
} & ({ message: Cell<Subject, Found, string> } | { error: RegExp });

/** Gives the finding of the first row that applies. A row may also be any other diagnosis. */
export function mistakeTable<Subject extends Seen>(
  { when, ...common }: Columns<Subject>,
  rows: (Row<Subject> | Diagnosis<Subject>)[],
): Diagnosis<Subject> {
  const diagnose = anyOf(...rows.map((row) => (typeof row === 'function' ? row : mistakeOfRow({ ...common, ...row }))));
  return (subject) => (!when || when(subject) ? diagnose(subject) : undefined);
}

export function mistakeOfRow<Subject extends Seen, Found = unknown>(
  row: Row<Subject, Found> & Columns<Subject, Found>,
): Diagnosis<Subject> {
  const { code, step, hint, explain, when } = row;
  return (subject) => {
    const found = when?.(subject) as Found;
    if (when && !found) return undefined;
    const read = <Value>(cell: Cell<Subject, Found, Value>): Value =>
      cell instanceof Function ? cell(subject, found) : cell;
    const detect: MistakeDeclaration<Subject>['detect'] = () => {
      if ('error' in row) {
        const stop = uncaughtErrorMatching(subject, row.error);
        return stop && stopDetails(stop, read(row.expected));
      }
      return {
        message: read(row.message),
        expected: read(row.expected),
        seen: read(row.seen),
        where: read(row.where),
        input: read(row.input),
        remark: read(row.remark),
        sharedCause: read(row.sharedCause),
      };
    };
    const hintOfRun = typeof hint === 'string' ? hint : (run: WithSource<Subject>) => hint(run, found);
    return mistake({ code, step, detect, explain, hint: hintOfRun })(subject);
  };
}
