// Splits a folder or a zip into what each learner handed in. Nothing of a learner's is read yet.
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { listFolder } from '../../submission/folder.ts';
import { isIgnored, isLabCode, isLabFile } from '../../submission/submission.ts';
import { type Claim, canvasClaim, clonePrefix, firstName, moodleClaim } from './names.ts';
import { type Item, leavesFolder, openZip, type Zip } from './zip.ts';

export interface HandIn extends Pick<Claim, 'id' | 'name' | 'platform' | 'isLate'> {
  /** More than one if several submissions claim this learner. */
  versions: { source: string; items: Item[] }[];
  notes: string[];
}

export interface Download {
  handIns: HandIn[];
  /** Names that are nobody's submission. */
  strays: string[];
  close(): void;
}

const ARCHIVE = /\.(zip|rar|7z|tgz|tar(\.\w+)?)$/i;
const topOf = ({ path }: Item): string => /^[^/]*\/?/.exec(path)?.[0] ?? '';
const below = (top: string, items: Item[]): Item[] =>
  items.map((item) => ({ ...item, path: item.path.slice(top.length) })).filter(({ path }) => path !== '');

/** `out` is passed over, in case it lies inside the download. */
export async function openDownload(path: string, out: string): Promise<Download> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`No such folder or zip: ${path}`);
  const { items, close } = stats.isDirectory()
    ? openFolder(path, out)
    : await openZip(path).catch((error: unknown) => {
        throw new InputError(`${path} is not a folder or a readable zip: ${messageOf(error)}`);
      });
  const outside = items.filter((item) => leavesFolder(topOf(item)));
  const inside = items.filter((item) => !leavesFolder(topOf(item)));
  const { handIns, strays } = await split(basename(resolve(path)), inside);
  if (handIns.length === 0)
    throw new InputError(`${path} holds no submissions: no learners' folders or zips, and no Canvas or Moodle files.`);
  return { handIns, strays: [...outside.map((item) => item.path), ...strays], close };
}

function openFolder(folder: string, out: string): Zip {
  const names = readdirSync(folder).filter((name) => !isIgnored(name));
  const items = names.flatMap((name): Item[] => {
    const location = resolve(folder, name);
    if ((resolve(out) + sep).startsWith(location + sep)) return [];
    const itemAt = (path: string, entry: Pick<Item, 'size' | 'read'>): Item => ({
      ...entry,
      path: path.normalize(),
      onDisk: async () => join(folder, path),
    });
    const read = (): Promise<Buffer> => readFile(location);
    try {
      const stats = statSync(location);
      if (!stats.isDirectory()) return stats.isFile() ? [itemAt(name, { size: stats.size, read })] : [];
      return [
        itemAt(`${name}/`, { size: 0, read }),
        ...listFolder(location).map((entry) => itemAt(`${name}/${entry.path}`, entry)),
      ];
    } catch (error) {
      // A folder that cannot be listed is its own learner's trouble.
      return [{ ...itemAt(`${name}/`, { size: 0, read }), path: `${name}/unlisted`, trouble: messageOf(error) }];
    }
  });
  return { items, close() {} };
}

async function split(parent: string, items: Item[]): Promise<Omit<Download, 'close'>> {
  const tops = groupBy(items, topOf);
  const names = [...tops.keys()].filter((top) => top.endsWith('/') || ARCHIVE.test(top) || platformClaim(top));
  const [only = ''] = names;
  if (isOneSubmission(items, names))
    throw new InputError(`${parent} is one submission, not a class. Use: toolgrade grade`);
  if (names.length === 1 && only.endsWith('/') && !platformClaim(only)) {
    const inner = below(only, tops.get(only) ?? []);
    if (isWrapper(only, inner)) return split(only.slice(0, -1), inner);
  }

  const prefix = await clonePrefix(parent, names, items);
  // A course's own naming, such as `<name>_3_2026_lab.zip`, can look like Canvas's; but Canvas gives no two people one attachment.
  const attachments = groupBy(names, (top) => `${canvasClaim(top)?.id} ${canvasClaim(top)?.upload}`);
  const lookalikes = new Set(
    [...attachments.values()]
      .filter((same) => same.length > 1)
      .flat()
      .filter((top) => ARCHIVE.test(top) && !moodleClaim(top)),
  );
  const claimed = names.map((top) => {
    const name = top.endsWith('/') ? top.slice(0, -1) : top.replace(ARCHIVE, '');
    const id = name.toLowerCase().startsWith(prefix.toLowerCase()) ? name.slice(prefix.length) || name : name;
    const claim: Claim = (lookalikes.has(top) ? undefined : platformClaim(top)) ?? { id };
    const own = tops.get(top) ?? [];
    const rename = (item: Item): Item => ({ ...item, path: claim.file || top });
    return { ...claim, source: top, items: top.endsWith('/') ? below(top, own) : own.map(rename) };
  });
  const handIns = [...groupBy(claimed, ({ id }) => id.toLowerCase()).values()].map(handInOf);
  const strays = [...tops.keys()].filter((top) => !names.includes(top) && !/\.(csv|json|ya?ml|ini|db)$/i.test(top));
  return { handIns, strays };
}

const platformClaim = (top: string): Claim | undefined =>
  moodleClaim(top.replace(/\/$/, '')) ?? (top.endsWith('/') ? undefined : canvasClaim(top));

function isOneSubmission(items: Item[], names: string[]): boolean {
  const holdsCode = (folder: RegExp): boolean =>
    items.some(({ path }) => folder.test(path) && isLabCode(path.replace(folder, '')));
  const isProject = names.length === 1 || items.some(({ path }) => path === 'package.json');
  return (holdsCode(/^student\//i) && isProject) || (holdsCode(/^/) && names.length === 0);
}

/** A lone folder is the class's wrapper, unless it is a class of one. */
function isWrapper(name: string, items: Item[]): boolean {
  const tops = [...new Set(items.map(topOf))];
  if (tops.some(platformClaim) || /submissions\b/i.test(name)) return true;
  if (tops.some((top) => isLabCode(top) || top.toLowerCase() === 'student/')) return false;
  const withWork = new Set(items.filter(({ path }) => isLabCode(basename(path)) || ARCHIVE.test(path)).map(topOf));
  const [only = ''] = withWork;
  const inner = items.filter((item) => topOf(item) === only);
  return withWork.size > 1 || (only.endsWith('/') && isWrapper(only, below(only, inner)));
}

type Claimed = Claim & HandIn['versions'][number];

function handInOf(claims: Claimed[]): HandIn {
  const [{ id, name, platform }] = claims as [Claimed];
  const notes = claims.flatMap(({ note }) => note ?? []);
  const parts = claims.filter((claim) => claim.platform);
  const items = platform === 'canvas' ? namedBack(parts, notes) : parts.flatMap((part) => part.items);
  const versions = [
    ...parts.slice(0, 1).map(({ source }) => ({ source, items })),
    ...claims.filter((claim) => !claim.platform),
  ];
  return { id, name, platform, isLate: claims.some(({ isLate }) => isLate), versions, notes };
}

/** Of several uploads of one file the last counts. A helper keeps both names, since `step-1.ts` may be its own. */
function namedBack(uploads: Claimed[], notes: string[]): Item[] {
  const ordered = uploads.toSorted((a, b) => (a.upload ?? 0) - (b.upload ?? 0)).flatMap(({ items }) => items);
  return [...groupBy(ordered, ({ path }) => firstName(path))].flatMap(([path, items]) => {
    const last = { ...(items.at(-1) as Item), path };
    if (!isLabFile(path) && !ARCHIVE.test(path)) return [...items.filter((item) => item.path !== path), last];
    if (items.length > 1)
      notes.push(`${path} was uploaded ${items.length} times; the last, ${items.at(-1)?.path}, was graded.`);
    return [last];
  });
}
