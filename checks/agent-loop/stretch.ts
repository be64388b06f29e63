import {
  asText,
  check,
  firstOf,
  mistake,
  notBegun,
  type ReadCase,
  returnedValue,
  type Seen,
  stoppedIn,
} from 'toolgrade/authoring';
import { brokenJson, catPlan, listJail } from './cases.ts';
import { argumentEscapes } from './escapes.ts';
import { commandFailed } from './mistakes/delivery.ts';
import { notRecovered } from './mistakes/errors.ts';
import { shellJailBroken } from './mistakes/guards.ts';
import { firstStep } from './steps.ts';

const step = 'Stretch';
const FAILURES_WANTED = 3;

export const malformedArguments = check({
  id: 'malformed-arguments',
  title: 'survives arguments that are not JSON',
  step,
  tier: 'bonus',
  points: 4,
  needs: ['errors-go-back'],
  cases: { brokenJson },
  judge: (seen) => notBegun(seen.brokenJson) ?? notRecovered(seen.brokenJson),
});

export const shellJail = check({
  id: 'shell-jail',
  title: 'keeps allowed commands inside the jail',
  step,
  tier: 'bonus',
  points: 6,
  needs: ['shell-tool', 'jail'],
  cases: { catPlan, listJail, argumentEscapes },
  judge: (seen) =>
    notBegun(seen.catPlan) ??
    firstOf([seen.catPlan, seen.listJail].map(firstStep), [commandFailed]) ??
    shellJailBroken(seen.argumentEscapes),
});

export const failureNotes: ReadCase = { read: 'failures' };

const withoutComments = ({ outcome }: Seen): string => asText(returnedValue(outcome)).replace(/<!--.*?(-->|$)/gs, '');

/** Each `##` heading that has words beneath it. */
export function failuresIn(seen: Seen): { title: string; text: string }[] {
  const [, ...sections] = withoutComments(seen).split(/^ {0,3}##(?!#)/m);
  const entries = sections.map((section) => {
    const [title = '', ...lines] = section.split(/\r?\n/);
    return { title: title.trim(), text: lines.join('\n').trim() };
  });
  return entries.filter(({ text }) => /\p{L}/u.test(text) && !/^\W*(todo|tbd)\W*$/i.test(text.slice(0, 100)));
}

const tooFewFailures = mistake({
  code: 'too-few-failures',
  detect(seen) {
    const { length } = failuresIn(seen);
    return (
      length < FAILURES_WANTED && {
        message: `${seen.file} does not tell of ${FAILURES_WANTED} failures.`,
        expected: `${FAILURES_WANTED} ## headings, each with text beneath it`,
        seen: `${length}`,
      }
    );
  },
  hint: 'Give each failure a heading that begins with exactly two # signs. Beneath it, say what you saw, why it happened, and what you changed.',
});

export const failuresNoted = check({
  id: 'failures-noted',
  title: 'comes with notes on three failures',
  step,
  tier: 'bonus',
  points: 2,
  cases: { failureNotes },
  judge({ failureNotes: notes }) {
    if (notes.outcome.kind === 'stopped') return notBegun(notes) ?? stoppedIn(notes, 'notes that can be read');
    const isOnlyTitle = withoutComments(notes).trim().split('\n').length === 1;
    return isOnlyTitle ? { status: 'not-begun', what: notes.file, run: notes } : tooFewFailures(notes);
  },
});
