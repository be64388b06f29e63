import type { Outcome, Place, Stopped } from '../../graders/run/outcome.ts';
import { type Finding, finding } from '../check.ts';
import { clip } from './show.ts';

export const showPlace = ({ file, line }: Place): string => (line ? `${file}:${line}` : file);

/** The finding for a program that did not return, where `expected` should have happened. */
export function stopFinding({ cause, detail, where, loading, untried }: Stopped, expected: string): Finding {
  const place = where?.line ? ` at ${showPlace(where)}` : '';
  const seen = clip(detail.replace(/^\w*Error: (?=TODO)/, ''));
  const running = cause === 'not-started' ? 'This is not written yet' : 'Your code stopped';
  const lead = loading ? 'Your code did not load' : running;
  const message = untried ? `Not tried, because it had already hung twice: ${seen}` : `${lead}${place}: ${seen}`;
  return {
    ...finding(cause, message, loading ? 'a file that loads' : expected, seen),
    where,
    sharedCause: loading || untried ? `${cause} ${place} ${detail}` : undefined,
  };
}

export const stoppedIn = (outcome: Outcome | undefined, expected: string): Finding | undefined =>
  outcome?.kind === 'stopped' ? stopFinding(outcome, expected) : undefined;
