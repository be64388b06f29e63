// A fix is graded in place of the download on every run, so it would hide work that the learner hands in later.
import { hashOf } from '../../base/hash.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import type { HandIn } from '../download/split.ts';
import { holdsFiles, unpack } from '../download/unpack.ts';
import type { Ledger } from '../output/ledger.ts';
import type { Learner } from './row.ts';

const OUTDATED =
  'They have handed in other work since it was mended, and the fix was graded. Mend the new work, or remove the fix.';

/** Work that cannot be opened is known by the names and sizes of its files. */
async function fingerprintOf(handIn: HandIn | undefined, lab: LabFiles): Promise<string> {
  if (!handIn || !holdsFiles(handIn)) return '';
  const unpacked = await unpack(handIn, lab);
  if ('submission' in unpacked) return unpacked.submission.hash;
  return hashOf(handIn.versions.flatMap(({ items }) => items.map(({ path, size }) => `${path} ${size}`)));
}

/** Remembers what each fix stood in for when it was first used, and adds a note where that has changed. */
export async function noteOutdatedFixes(learners: Learner[], lab: LabFiles, ledger: Ledger): Promise<void> {
  for (const learner of learners.filter(({ isFixed }) => isFixed)) {
    const [fix, download] = [await fingerprintOf(learner.handIn, lab), await fingerprintOf(learner.beforeFix, lab)];
    const first = ledger.mended.get(learner.id);
    if (first?.fix !== fix) ledger.mended.set(learner.id, { fix, download });
    else if (download && download !== first.download) learner.notes = [...learner.notes, OUTDATED];
  }
}
