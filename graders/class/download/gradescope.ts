// Reads who made each submission in a Gradescope export, whose folders are named by submission id and not by learner.
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { asList, asObject, asText, type Json } from '../../base/json.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { decodeUtf8 } from '../../submission/submission.ts';
import { type Id, idsOf } from '../identity/ids.ts';
import type { DownloadItem } from './item.ts';

export const GRADESCOPE_METADATA_FILE = 'submission_metadata.yml';

export interface Submitter {
  /** The student id and the email address, as far as they are given. */
  ids: Id[];
  name: string;
}

/** The submitters of each folder, by the folder's name. */
export async function readSubmitters({ size, read }: DownloadItem): Promise<Map<string, Submitter[]>> {
  const { parseDocument } = await import('yaml');
  try {
    if (size > LIMITS.metadataBytes) throw new Error(`it is larger than ${LIMITS.metadataBytes / MB} MB`);
    // Under this schema every value is text, so a student id keeps its leading zeros.
    const document = parseDocument(decodeUtf8(await read()), { schema: 'failsafe' });
    if (document.errors[0]) throw new Error(document.errors[0].message.split('\n')[0]);
    const submissions = Object.entries(asObject(document.toJS({ maxAliasCount: -1 })));
    return new Map(
      submissions.map(([folder, about]) => [folder, asList(asObject(about)[':submitters']).flatMap(parseSubmitter)]),
    );
  } catch (error) {
    throw new InputError(`${GRADESCOPE_METADATA_FILE} cannot be read: ${errorMessageOf(error)}`);
  }
}

function parseSubmitter(fields: Json): Submitter[] {
  const [sid = '', email = '', name = ''] = [':sid', ':email', ':name'].map((key) =>
    asText(asObject(fields)[key]).trim().normalize(),
  );
  const ids = [...idsOf('student', sid), ...idsOf('email', email)];
  return ids.length > 0 || name ? [{ ids: ids.length > 0 ? ids : idsOf('folder', name), name }] : [];
}
