// Whose work a name at the top of a download is, on each platform.
import { asObject, asText, parseJson } from '../../base/json.ts';
import { KB } from '../../base/limits.ts';
import { isLabFile, textOf } from '../../submission/submission.ts';
import type { Item } from './zip.ts';

export interface Claim {
  id: string;
  name?: string;
  /** Canvas and Moodle spread one submission over several names. */
  platform?: 'canvas' | 'moodle';
  isLate?: boolean;
  /** What the learner called the file, where the platform has put a prefix on it. */
  file?: string;
  /** Canvas numbers uploads in order. */
  upload?: number;
  note?: string;
}

export function moodleClaim(name: string): Claim | undefined {
  const [, fullName, id, file] = /^(.*?)_(\d+)_assignsubmission_(?:file|onlinetext)(?:_(.*))?$/s.exec(name) ?? [];
  return id === undefined ? undefined : { id, name: fullName, platform: 'moodle', file: file ?? '' };
}

/** `<name>[_LATE]_<user id>_<attachment id>_<file>`, where the name and the file may hold numbers too. */
export function canvasClaim(fileName: string): Claim | undefined {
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
  const slug = /^(.+-)submissions\b/.exec(parent)?.[1];
  if (slug && names.some((name) => name.startsWith(slug))) return slug;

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

export function commonest(values: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
