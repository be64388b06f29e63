// Whose work a name at the top of a download is, on each platform.
import { commonest } from '../../base/group.ts';
import { asObject, asText, parseJson } from '../../base/json.ts';
import { KB } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { textOf } from '../../submission/submission.ts';
import type { Item } from './item.ts';

export type Platform = 'canvas' | 'moodle' | 'gradescope';

export interface Claim {
  id: string;
  name?: string;
  /** Canvas and Moodle spread one submission over several names. */
  platform?: Platform;
  isLate?: boolean;
  /** What the learner called the file, where the platform has put a prefix on it. */
  file?: string;
  /** Canvas numbers uploads in order. */
  upload?: number;
  note?: string;
}

/** The number is a participant's or a group's. Moodle's default group has none. */
export function moodleClaim(name: string): Claim | undefined {
  const [, fullName, id = fullName, file = ''] =
    /^(.*?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)(?:_(.*))?$/s.exec(name) ?? [];
  return id ? { id, name: fullName, platform: 'moodle', file } : undefined;
}

/** `[LATE_]anon_<anonymous id>_<attachment id>_<file>`. The id keeps `anon_`, so that it is never taken for a user's. */
function anonymousClaim(fileName: string): Claim | undefined {
  const [, late, id, upload = '0', file, page] =
    /^(LATE_)?(anon_[A-Za-z\d]+)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$/s.exec(fileName) ?? [];
  return id ? { id, platform: 'canvas', isLate: Boolean(late), upload: Number(upload), file: file ?? page } : undefined;
}

export const canvasClaim = (fileName: string, lab: LabFiles): Claim | undefined =>
  anonymousClaim(fileName) ?? namedClaim(fileName, lab);

/** `<name>[_LATE]_<user id>_<attachment id>_<file>`, where the name and the file may hold numbers too. */
function namedClaim(fileName: string, { isLabFile }: LabFiles): Claim | undefined {
  const splits = [
    ...fileName.matchAll(/(?<=^[\p{L}\p{M}\p{N}_-]*)_(?=([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$)/gu),
  ];
  const claims = splits.map(({ index, 1: id = '', 2: upload = '0', 3: file, 4: page }) => {
    const name = fileName.slice(0, index);
    const isLate = /_late$/i.test(name);
    return {
      id,
      name: name.replace(/_late$/i, ''),
      platform: 'canvas' as const,
      isLate,
      upload: Number(upload),
      file: file ?? page ?? '',
    };
  });
  const certain = claims.find(({ isLate }) => isLate) ?? claims.find(({ file }) => isLabFile(firstName(file)));
  if (certain || claims.length < 2) return certain ?? claims[0];
  // Attachments are counted across the whole site, so that number is nearly always the largest.
  const likely = claims.reduce((a, b) => (b.upload > a.upload ? b : a));
  return { ...likely, note: `${fileName} can be split in more than one way; it was read as user ${likely.id}.` };
}

/** A file's name before Canvas renamed it as a second upload. */
export const firstName = (file: string): string =>
  file.replace(/(-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|-\d+)+(?=\.\w+$)/i, '');

/** What stands before the login in each clone's name, or nothing if these are not clones. */
export async function clonePrefix(parent: string, names: string[], items: Item[]): Promise<string> {
  const slug = /^(.+)[-_]submissions(?![a-z])/.exec(parent)?.[1];
  if (slug && names.some((name) => name.startsWith(`${slug}-`))) return `${slug}-`;

  // A learner can edit Classroom 50's result.json, so it gives only the prefix, and that by majority.
  const prefixes: string[] = [];
  for (const { path, read } of items.filter(
    ({ path, size }) => /^[^/]+\/result\.json$/.test(path) && size < 256 * KB,
  )) {
    const { schema, classroom, assignment } = asObject(parseJson(await read().then(textOf, () => '')));
    const prefix = `${asText(classroom)}-${asText(assignment)}-`.toLowerCase();
    if (asText(schema).startsWith('classroom50/') && path.toLowerCase().startsWith(prefix)) prefixes.push(prefix);
  }
  const prefix = commonest(prefixes) ?? '';
  return names.filter((name) => name.toLowerCase().startsWith(prefix)).length * 2 >= names.length ? prefix : '';
}
