// Shows a learner what their instructor changed in a fix, which is a corrected copy of their work.
import { createPatch, OMIT_HEADERS } from 'diff';
import { LIMITS } from '../../base/limits.ts';
import type { Block, Section } from '../../lab/section.ts';

/** Comparing two unrelated files takes quadratic time, and tells the learner nothing. */
const MAX_CHANGED_LINES = 1000;

/** Both versions have their secrets masked. There is no section if they are the same. */
export function fixChangesSections(original: Map<string, string>, fixed: Map<string, string>): Section[] {
  const blocks = [...new Set([...fixed.keys(), ...original.keys()])].flatMap((path): Block[] => {
    const [before, after] = [original, fixed].map((files) => files.get(path)?.replaceAll('\r\n', '\n'));
    if (before === after) return [];
    if (after === undefined) return [{ kind: 'text', text: `${path} was left out.` }];
    const options = { maxEditLength: MAX_CHANGED_LINES, context: 2, headerOptions: OMIT_HEADERS };
    const text = createPatch(path, before ?? '', after, undefined, undefined, options);
    const fits = text !== undefined && text.length <= LIMITS.outputBytes;
    return [fits ? { kind: 'listing', title: path, text } : { kind: 'text', text: `${path} was replaced.` }];
  });
  return blocks.length > 0 ? [{ title: 'What your instructor changed', blocks }] : [];
}
