// Parses the file and folder names in a Canvas, Moodle or GitHub Classroom download to find whose work each one is.
import { mostCommon } from '../../base/group.ts';
import { asObject, asText, parseJson } from '../../base/json.ts';
import { KB } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { decodeUtf8 } from '../../submission/submission.ts';
import type { DownloadItem } from './item.ts';

type DownloadPlatform = 'canvas' | 'moodle' | 'gradescope';

export interface ParsedSubmissionName {
  id: string;
  name?: string;
  /** Set for Canvas and Moodle, which spread one submission over several files or folders. */
  platform?: DownloadPlatform;
  isLate?: boolean;
  /** What the learner called the file, where the platform has put a prefix on it. */
  file?: string;
  /** The Canvas attachment id. A later upload has a higher id. */
  upload?: number;
  note?: string;
}

/**
 * Parses `<name>_<number>_assignsubmission_file`. The number is a participant's or a group's; the default group has
 * none.
 */
export function parseMoodleName(name: string): ParsedSubmissionName | undefined {
  const [, fullName, id = fullName, file = ''] =
    /^(.*?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)(?:_(.*))?$/s.exec(name) ?? [];
  return id ? { id, name: fullName, platform: 'moodle', file } : undefined;
}

/**
 * Parses the name of a file from Canvas's anonymous grading: `[LATE_]anon_<anonymous id>_<attachment id>_<file>`. The
 * id keeps `anon_`, so that it is never mistaken for a user id.
 */
function parseAnonymousCanvasName(fileName: string): ParsedSubmissionName | undefined {
  const [, late, id, upload = '0', file, page] =
    /^(LATE_)?(anon_[A-Za-z\d]+)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$/s.exec(fileName) ?? [];
  return id ? { id, platform: 'canvas', isLate: Boolean(late), upload: Number(upload), file: file ?? page } : undefined;
}

export const parseCanvasName = (fileName: string, lab: LabFiles): ParsedSubmissionName | undefined =>
  parseAnonymousCanvasName(fileName) ?? parseNamedCanvasName(fileName, lab);

/** `<name>[_LATE]_<user id>_<attachment id>_<file>`, where the name and the file may hold numbers too. */
function parseNamedCanvasName(fileName: string, { isLabFile }: LabFiles): ParsedSubmissionName | undefined {
  // Each match is an underscore at which the name could end.
  const splits = [
    ...fileName.matchAll(/(?<=^[\p{L}\p{M}\p{N}_-]*)_(?=([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$)/gu),
  ];
  const parsedNames = splits.map(({ index, 1: id = '', 2: upload = '0', 3: file, 4: page }) => {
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
  // Canvas puts its mark of late work right after the name, so that shows where the name ends.
  const certain =
    parsedNames.find(({ isLate }) => isLate) ?? parsedNames.find(({ file }) => isLabFile(originalFileName(file)));
  if (certain || parsedNames.length < 2) return certain ?? parsedNames[0];
  // Attachment ids are counted across the whole Canvas site, so the largest number is nearly always the attachment id.
  const likely = parsedNames.reduce((a, b) => (b.upload > a.upload ? b : a));
  return { ...likely, note: `${fileName} can be split in more than one way; it was read as user ${likely.id}.` };
}

/** Removes the suffix that Canvas adds when a file is uploaded again, so that `main-1.ts` becomes `main.ts`. */
export const originalFileName = (file: string): string =>
  file.replace(/(-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|-\d+)+(?=\.\w+$)/i, '');

/**
 * The prefix before the login in the names of GitHub Classroom clones, such as `lab3-`. Empty if these are not clones.
 */
export async function classroomRepositoryPrefix(
  parent: string,
  names: string[],
  items: DownloadItem[],
): Promise<string> {
  const slug = /^(.+)[-_]submissions(?![a-z])/.exec(parent)?.[1];
  if (slug && names.some((name) => name.startsWith(`${slug}-`))) return `${slug}-`;

  // A learner can edit Classroom 50's result.json, so it is trusted only for the prefix, and only if most clones agree.
  const prefixes: string[] = [];
  for (const { path, read } of items.filter(
    ({ path, size }) => /^[^/]+\/result\.json$/.test(path) && size < 256 * KB,
  )) {
    const { schema, classroom, assignment } = asObject(parseJson(await read().then(decodeUtf8, () => '')));
    const prefix = `${asText(classroom)}-${asText(assignment)}-`.toLowerCase();
    if (asText(schema).startsWith('classroom50/') && path.toLowerCase().startsWith(prefix)) prefixes.push(prefix);
  }
  const prefix = mostCommon(prefixes) ?? '';
  const withPrefix = names.filter((name) => name.toLowerCase().startsWith(prefix));
  return withPrefix.length >= names.length / 2 ? prefix : '';
}
