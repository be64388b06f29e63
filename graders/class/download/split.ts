// Splits the files of a download into what each learner handed in.
import { posix } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isCode } from '../../submission/submission.ts';
import { METADATA, readSubmitters, type Submitter } from './gradescope.ts';
import { ARCHIVE, below, type Item, NOTEBOOK, topOf } from './item.ts';
import { type Claim, canvasClaim, clonePrefix, firstName, moodleClaim } from './names.ts';

export interface HandIn extends Pick<Claim, 'id' | 'name' | 'platform' | 'isLate'> {
  /** More than one if several submissions claim this learner. */
  versions: Version[];
  notes: string[];
  /** Who made it, where the platform says. */
  submitters?: Submitter[];
  /** The ids of its attachments in Canvas. */
  uploads?: number[];
}

interface Version {
  source: string;
  items: Item[];
}

export interface Split {
  handIns: HandIn[];
  /** Names that are nobody's submission. */
  strays: string[];
}

type Claimed = Claim & Version;

/** Sheets, settings and what file managers leave behind, which no instructor needs to be told about. */
const UNREMARKABLE = /^\.|\.(csv|json|ya?ml|ini|db)$/i;

const isContainer = (top: string): boolean => top.endsWith('/') || ARCHIVE.test(top);
const stemOf = (top: string): string =>
  top.endsWith('/') ? top.slice(0, -1) : top.replace(ARCHIVE, '').replace(NOTEBOOK, '');

const platformClaim = (top: string, lab: LabFiles): Claim | undefined =>
  moodleClaim(top.replace(/\/$/, '')) ?? (top.endsWith('/') ? undefined : canvasClaim(top, lab));

/** `parent` is the name of the folder or the archive that holds `items`. */
export async function split(parent: string, items: Item[], lab: LabFiles): Promise<Split> {
  const tops = groupBy(items, topOf);
  const metadata = tops.get(METADATA)?.[0];
  if (metadata) return withSubmitters(splitByName(items), await readSubmitters(metadata));

  const holders = [...tops.keys()].filter((top) => isContainer(top) || platformClaim(top, lab));
  const [only = ''] = holders;
  if (isOneSubmission(items, holders, lab))
    throw new InputError(`${parent} is one submission, not a class. Use: toolgrade grade`);
  if (
    holders.length === 1 &&
    only.endsWith('/') &&
    !platformClaim(only, lab) &&
    isWrapper(only, below(only, items), lab)
  )
    return split(only.slice(0, -1), below(only, items), lab);

  const prefix = await clonePrefix(parent, holders, items);
  const lookalikes = canvasLookalikes(holders, lab);
  return splitBy(
    items,
    (top) => {
      const claim = lookalikes.has(top) ? undefined : platformClaim(top, lab);
      if (claim || !(isContainer(top) || NOTEBOOK.test(top))) return claim;
      const name = stemOf(top);
      return { id: name.toLowerCase().startsWith(prefix.toLowerCase()) ? name.slice(prefix.length) || name : name };
    },
    lab,
  );
}

/** Each folder and archive at the top is one hand-in, under its own name. */
export const splitByName = (items: Item[]): Split =>
  splitBy(items, (top) => (isContainer(top) ? { id: stemOf(top) } : undefined));

function splitBy(items: Item[], claimOf: (top: string) => Claim | undefined, lab?: LabFiles): Split {
  const claimed: Claimed[] = [];
  const strays: string[] = [];
  for (const [top, own] of groupBy(items, topOf)) {
    const claim = claimOf(top);
    // Tar files record no encoding, and two names that lost their accents would pass for one.
    if (claim && top.includes('\ufffd'))
      throw new InputError(`The name ${top} is not UTF-8. Unpack the download yourself, and give the folder.`);
    const files = top.endsWith('/') ? below(top, own) : own.map((item) => ({ ...item, path: claim?.file || top }));
    if (claim) claimed.push({ ...claim, source: top, items: files });
    else if (!UNREMARKABLE.test(top)) strays.push(top);
  }
  return { handIns: [...groupBy(claimed, ownerOf).values()].map((claims) => handInOf(claims, lab)), strays };
}

/** Equal for the claims of one learner. Letter case matters in Canvas's anonymous ids, and in a misread code page. */
function ownerOf({ id, name, platform }: Claim): string {
  if (platform === 'moodle') return `${id}/${name}`;
  return platform || /\P{ASCII}/u.test(id) ? id : id.toLowerCase();
}

function withSubmitters({ handIns, strays }: Split, submitters: Map<string, Submitter[]>): Split {
  const named = handIns.map((handIn): HandIn => {
    const own = submitters.get(handIn.id) ?? [];
    if (own.length > 0) return { ...handIn, platform: 'gradescope', submitters: own };
    return { ...handIn, notes: [`${METADATA} names no submitter for it.`] };
  });
  return { handIns: named, strays };
}

/** A course's own naming, such as `<name>_3_2026_lab.zip`, can look like Canvas's, which never shares an attachment. */
function canvasLookalikes(tops: string[], lab: LabFiles): Set<string> {
  const attachments = groupBy(tops, (top) => `${canvasClaim(top, lab)?.id} ${canvasClaim(top, lab)?.upload}`);
  const shared = [...attachments.values()].filter((same) => same.length > 1).flat();
  return new Set(shared.filter((top) => ARCHIVE.test(top) && !moodleClaim(top)));
}

/** Another lab's code counts here too, so that such a download is split, and each learner's row says what it holds. */
const isWork = (name: string, lab: LabFiles): boolean =>
  lab.isLabCode(name) || (isCode(name) && lab.otherLabOf(name) !== undefined);

function isOneSubmission(items: Item[], holders: string[], lab: LabFiles): boolean {
  const holdsCode = (folder: RegExp): boolean =>
    items.some(({ path }) => folder.test(path) && isWork(path.replace(folder, ''), lab));
  const isProject = holders.length === 1 || items.some(({ path }) => path === 'package.json');
  return (holdsCode(/^student\//i) && isProject) || (holdsCode(/^/) && holders.length === 0);
}

/** A lone folder is the class's wrapper, unless it is a class of one. */
function isWrapper(name: string, items: Item[], lab: LabFiles): boolean {
  const tops = [...new Set(items.map(topOf))];
  if (tops.some((top) => top === METADATA || platformClaim(top, lab)) || /submissions(?![a-z])/i.test(name))
    return true;
  if (tops.some((top) => isWork(top, lab) || top.toLowerCase() === 'student/')) return false;
  const work = items.filter(
    ({ path }) => isWork(posix.basename(path), lab) || ARCHIVE.test(path) || path.endsWith(METADATA),
  );
  const withWork = new Set(work.map(topOf));
  const [only = ''] = withWork;
  return withWork.size > 1 || (only.endsWith('/') && isWrapper(only, below(only, items), lab));
}

function handInOf(claims: Claimed[], lab?: LabFiles): HandIn {
  const [{ id, name, platform }] = claims as [Claimed];
  const notes = claims.flatMap(({ note }) => note ?? []);
  const parts = claims.filter((claim) => claim.platform);
  const items = platform === 'canvas' && lab ? namedBack(parts, lab, notes) : parts.flatMap((part) => part.items);
  const versions = [
    ...parts.slice(0, 1).map(({ source }) => ({ source, items })),
    ...claims.filter((claim) => !claim.platform),
  ];
  const uploads = claims.flatMap(({ upload }) => upload || []);
  return { id, name, platform, isLate: claims.some(({ isLate }) => isLate), versions, notes, uploads };
}

/** Of several uploads of one file the last counts. A helper keeps both names, since `step-1.ts` may be its own. */
function namedBack(uploads: Claimed[], lab: LabFiles, notes: string[]): Item[] {
  const ordered = uploads.toSorted((a, b) => (a.upload ?? 0) - (b.upload ?? 0));
  return [...groupBy(ordered, ({ file = '' }) => firstName(file))].flatMap(([path, same]) => {
    const latest = same.at(-1) as Claimed;
    // One upload has two items only if the zip holds its path twice, which is reported when it is unpacked.
    const last = latest.items.map((item) => ({ ...item, path }));
    if (!lab.isLabFile(path) && !ARCHIVE.test(path))
      return [...same.flatMap(({ items }) => items).filter((item) => item.path !== path), ...last];
    if (same.length > 1) notes.push(`${path} was uploaded ${same.length} times; the last, ${latest.file}, was graded.`);
    return last;
  });
}
