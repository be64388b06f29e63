import { isUtf8 } from 'node:buffer';
import { namedSecretsInFile } from '../../submission/named-secrets.ts';
import { maskSecrets } from '../../submission/secrets.ts';
import { isCode, type Submission } from '../../submission/submission.ts';

/** The graded files that are text, with their secrets masked. Any other file is left out, since it cannot be masked. */
export function maskedSource({ files, secrets }: Submission): Map<string, string> {
  const texts = [...files].filter(([, bytes]) => !bytes.includes(0));
  return new Map(
    texts.map(([path, bytes]) => {
      const text = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
      return [path, maskSecrets(text, secrets, namedSecretsInFile(path, text, isCode(path)))];
    }),
  );
}
