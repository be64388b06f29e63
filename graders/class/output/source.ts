import { isUtf8 } from 'node:buffer';
import { masked } from '../../submission/secrets.ts';
import type { Submission } from '../../submission/submission.ts';

/** The graded files that are text, with their secrets masked. Any other file is left out, since it cannot be masked. */
export function maskedSource({ files, secrets }: Submission): Map<string, string> {
  const texts = [...files].filter(([, bytes]) => !bytes.includes(0));
  return new Map(
    texts.map(([path, bytes]) => [path, masked(bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1'), secrets)]),
  );
}
