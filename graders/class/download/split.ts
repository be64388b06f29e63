// Splits the files of a download into what each learner handed in. A `top` is a name at the top level of the download,
// which ends with a slash if it is a folder.
import { posix } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isNotebook, NOTEBOOK_EXTENSION } from '../../submission/notebook.ts';
import { isCode } from '../../submission/submission.ts';
import { GRADESCOPE_METADATA_FILE, readSubmitters, type Submitter } from './gradescope.ts';
import { ARCHIVE_EXTENSION, type DownloadItem, itemsUnder, topLevelName } from './item.ts';
import {
  classroomRepositoryPrefix,
  originalFileName,
  type ParsedSubmissionName,
  parseCanvasName,
  parseMoodleName,
} from './names.ts';

export interface HandIn extends Pick<ParsedSubmissionName, 'id' | 'name' | 'platform' | 'isLate'> {
  /** There is more than one version if several folders or archives belong to this learner. */
  versions: HandInVersion[];
  notes: string[];
  /** The learners who submitted this work. Only a Gradescope export lists them. */
  submitters?: Submitter[];
  /** The Canvas attachment ids of the submitted files. */
  uploads?: number[];
}

interface HandInVersion {
  /** The top-level name that these files came from. */
  source: string;
  items: DownloadItem[];
}

export interface SplitDownload {
  handIns: HandIn[];
  /** The top-level names that belong to no learner. */
  unassigned: string[];
}

type ParsedHandInVersion = ParsedSubmissionName & HandInVersion;

/** Spreadsheets, settings and hidden files at the top of a download are skipped without telling the instructor. */
const IGNORED_FILE_PATTERN = /^\.|\.(csv|json|ya?ml|ini|db)$/i;

const isFolderOrArchive = (top: string): boolean => top.endsWith('/') || ARCHIVE_EXTENSION.test(top);
const stemOf = (top: string): string =>
  top.endsWith('/') ? top.slice(0, -1) : top.replace(ARCHIVE_EXTENSION, '').replace(NOTEBOOK_EXTENSION, '');

const parsePlatformName = (top: string, lab: LabFiles): ParsedSubmissionName | undefined =>
  parseMoodleName(top.replace(/\/$/, '')) ?? (top.endsWith('/') ? undefined : parseCanvasName(top, lab));

/** `parent` is the name of the folder or the archive that holds `items`. */
export async function splitIntoHandIns(parent: string, items: DownloadItem[], lab: LabFiles): Promise<SplitDownload> {
  const tops = groupBy(items, topLevelName);
  const metadata = tops.get(GRADESCOPE_METADATA_FILE)?.[0];
  if (metadata) return withSubmitters(splitByName(items), await readSubmitters(metadata));

  const candidates = [...tops.keys()].filter((top) => isFolderOrArchive(top) || parsePlatformName(top, lab));
  const [only = ''] = candidates;
  if (isOneSubmission(items, candidates, lab))
    throw new InputError(`${parent} is one submission, not a class. Use: toolgrade grade`);
  if (
    candidates.length === 1 &&
    only.endsWith('/') &&
    !parsePlatformName(only, lab) &&
    isWrapperFolder(only, itemsUnder(only, items), lab)
  )
    return splitIntoHandIns(only.slice(0, -1), itemsUnder(only, items), lab);

  const prefix = await classroomRepositoryPrefix(parent, candidates, items);
  const lookalikes = namesMistakenForCanvasFiles(candidates, lab);
  return splitByParsedName(
    items,
    (top) => {
      const parsed = lookalikes.has(top) ? undefined : parsePlatformName(top, lab);
      if (parsed || !(isFolderOrArchive(top) || isNotebook(top))) return parsed;
      const name = stemOf(top);
      return { id: name.toLowerCase().startsWith(prefix.toLowerCase()) ? name.slice(prefix.length) || name : name };
    },
    lab,
  );
}

/** Treats each top-level folder or archive as one submission, whose id is its name without any archive extension. */
export const splitByName = (items: DownloadItem[]): SplitDownload =>
  splitByParsedName(items, (top) => (isFolderOrArchive(top) ? { id: stemOf(top) } : undefined));

function splitByParsedName(
  items: DownloadItem[],
  parseName: (top: string) => ParsedSubmissionName | undefined,
  lab?: LabFiles,
): SplitDownload {
  const named: ParsedHandInVersion[] = [];
  const unassigned: string[] = [];
  for (const [top, own] of groupBy(items, topLevelName)) {
    const parsed = parseName(top);
    // Tar files record no encoding, and two names that lost their accents would pass for one.
    if (parsed && top.includes('\ufffd'))
      throw new InputError(`The name ${top} is not UTF-8. Unpack the download yourself, and give the folder.`);
    const files = top.endsWith('/')
      ? itemsUnder(top, own)
      : own.map((item) => ({ ...item, path: parsed?.file || top }));
    if (parsed) named.push({ ...parsed, source: top, items: files });
    else if (!IGNORED_FILE_PATTERN.test(top)) unassigned.push(top);
  }
  return {
    handIns: [...groupBy(named, ownerKey).values()].map((parsedNames) => handInOf(parsedNames, lab)),
    unassigned,
  };
}

/**
 * A key that groups one learner's files. It keeps letter case in platform ids and non-ASCII names, where case can
 * matter.
 */
function ownerKey({ id, name, platform }: ParsedSubmissionName): string {
  if (platform === 'moodle') return `${id}/${name}`;
  return platform || /\P{ASCII}/u.test(id) ? id : id.toLowerCase();
}

function withSubmitters({ handIns, unassigned }: SplitDownload, submitters: Map<string, Submitter[]>): SplitDownload {
  const named = handIns.map((handIn): HandIn => {
    const own = submitters.get(handIn.id) ?? [];
    if (own.length > 0) return { ...handIn, platform: 'gradescope', submitters: own };
    return { ...handIn, notes: [`${GRADESCOPE_METADATA_FILE} names no submitter for it.`] };
  });
  return { handIns: named, unassigned };
}

/**
 * Finds archives whose names only look like Canvas's, such as `<name>_3_2026_lab.zip`. Real attachment ids never
 * repeat.
 */
function namesMistakenForCanvasFiles(tops: string[], lab: LabFiles): Set<string> {
  const attachments = groupBy(tops, (top) => `${parseCanvasName(top, lab)?.id} ${parseCanvasName(top, lab)?.upload}`);
  const shared = [...attachments.values()].filter((same) => same.length > 1).flat();
  return new Set(shared.filter((top) => ARCHIVE_EXTENSION.test(top) && !parseMoodleName(top)));
}

/**
 * Whether a file name is that of a source file of this lab or another. Other labs count so that a download for the
 * wrong lab is still split by learner, and each learner's row can report the mix-up.
 */
const isLabSourceFile = (name: string, lab: LabFiles): boolean =>
  lab.isLabCode(name) || (isCode(name) && lab.otherLabOf(name) !== undefined);

function isOneSubmission(items: DownloadItem[], candidates: string[], lab: LabFiles): boolean {
  const holdsCode = (folder: RegExp): boolean =>
    items.some(({ path }) => folder.test(path) && isLabSourceFile(path.replace(folder, ''), lab));
  const isProject = candidates.length === 1 || items.some(({ path }) => path === 'package.json');
  return (holdsCode(/^student\//i) && isProject) || (holdsCode(/^/) && candidates.length === 0);
}

/**
 * Whether the only top-level folder wraps the whole class's work, as opposed to being a single learner's submission.
 */
function isWrapperFolder(name: string, items: DownloadItem[], lab: LabFiles): boolean {
  const tops = [...new Set(items.map(topLevelName))];
  if (
    tops.some((top) => top === GRADESCOPE_METADATA_FILE || parsePlatformName(top, lab)) ||
    /submissions(?![a-z])/i.test(name)
  )
    return true;
  if (tops.some((top) => isLabSourceFile(top, lab) || top.toLowerCase() === 'student/')) return false;
  const work = items.filter(
    ({ path }) =>
      isLabSourceFile(posix.basename(path), lab) ||
      ARCHIVE_EXTENSION.test(path) ||
      isNotebook(path) ||
      path.endsWith(GRADESCOPE_METADATA_FILE),
  );
  const withWork = new Set(work.map(topLevelName));
  const [only = ''] = withWork;
  return withWork.size > 1 || (only.endsWith('/') && isWrapperFolder(only, itemsUnder(only, items), lab));
}

function handInOf(parsedNames: ParsedHandInVersion[], lab?: LabFiles): HandIn {
  const [{ id, name, platform }] = parsedNames as [ParsedHandInVersion];
  const notes = parsedNames.flatMap(({ note }) => note ?? []);
  // A platform's files together make one version, and each other folder or archive is a version of its own.
  const fromPlatform = parsedNames.filter((parsed) => parsed.platform);
  const items =
    platform === 'canvas' && lab
      ? withOriginalNames(fromPlatform, lab, notes)
      : fromPlatform.flatMap((each) => each.items);
  const versions = [
    ...fromPlatform.slice(0, 1).map(({ source }) => ({ source, items })),
    ...parsedNames.filter((parsed) => !parsed.platform),
  ];
  const uploads = parsedNames.flatMap(({ upload }) => upload || []);
  return { id, name, platform, isLate: parsedNames.some(({ isLate }) => isLate), versions, notes, uploads };
}

/**
 * Undoes Canvas's renaming of repeated uploads, and keeps the last upload of each file. A file that the lab does not
 * ask for is kept under both names, since `step-1.ts` may be its real name. Go compiles every file in a folder, so a
 * Go file is not.
 */
function withOriginalNames(uploads: ParsedHandInVersion[], lab: LabFiles, notes: string[]): DownloadItem[] {
  const ordered = uploads.toSorted((a, b) => (a.upload ?? 0) - (b.upload ?? 0));
  return [...groupBy(ordered, ({ file = '' }) => originalFileName(file))].flatMap(([path, same]) => {
    const latest = same.at(-1) as ParsedHandInVersion;
    // One upload has two items only if the zip holds its path twice, which is reported when it is unpacked.
    const last = latest.items.map((item) => ({ ...item, path }));
    if (!lab.isLabFile(path) && !ARCHIVE_EXTENSION.test(path) && !isNotebook(path) && !path.endsWith('.go'))
      return [...same.flatMap(({ items }) => items).filter((item) => item.path !== path), ...last];
    if (same.length > 1) notes.push(`${path} was uploaded ${same.length} times; the last, ${latest.file}, was graded.`);
    return last;
  });
}
