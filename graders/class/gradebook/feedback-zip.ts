// The reports, packed as Moodle's "Upload multiple feedback files in a zip" wants them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Zip, ZipDeflate } from 'fflate';
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { idOfKind } from '../identity/ids.ts';
import { isScored, type Row } from '../learners/row.ts';

export interface Feedback {
  zip?: Buffer;
  notices: string[];
}

/** How a download's folders end. Before 4.1, Moodle writes a closing underscore, and its importer needs it back. */
export type MoodleFolders = '_assignsubmission_file' | '_assignsubmission_file_';

/** Undefined if the download is not from Moodle. */
export function moodleFoldersOf(handIns: HandIn[]): MoodleFolders | undefined {
  const names = handIns.flatMap(({ platform, versions }) => (platform === 'moodle' ? versions : []));
  if (names.length === 0) return undefined;
  const isClosed = names.some(({ source }) => /_assignsubmission_(file|onlinetext)_/.test(source));
  return isClosed ? '_assignsubmission_file_' : '_assignsubmission_file';
}

interface FeedbackOptions {
  hasWorksheet: boolean;
  folders: MoodleFolders | undefined;
  /** The learners whose grade a person gave. Their report shows another score, so it is not sent. */
  kept: { has(row: Row): boolean };
}

/** Without a worksheet, the name is all that tells a group's folder from a participant's. */
const LIKE_A_GROUP = /(?<!\p{L})(team|group|groupe|gruppe|grupo|gruppo|groep|équipe|equipo)(?!\p{L})/iu;

/** Moodle reads only the number, and gives the file to whoever has it: it has to be certain that it is this learner's. */
function participantOf(row: Row, hasWorksheet: boolean): string | undefined {
  const isCertain = hasWorksheet ? row.entry : !row.isUnmatched && !LIKE_A_GROUP.test(row.name ?? '');
  return isCertain ? idOfKind(row, 'moodle') : undefined;
}

export function feedbackZip(rows: Row[], out: string, { hasWorksheet, folders, kept }: FeedbackOptions): Feedback {
  if (!hasWorksheet && !folders) return { notices: [] };
  const graded = rows.filter(({ status }) => status === 'graded');
  const byNumber = groupBy(graded, (row) => participantOf(row, hasWorksheet) ?? '');
  const packed = [...byNumber].flatMap(([number, [row, rival]]) =>
    number && row && !rival && isScored(row) && !kept.has(row) ? { number, row } : [],
  );
  const files = packed.map(({ number, row }) => {
    // Moodle splits the folder's name at its underscores.
    const name = (row.name ?? '').replace(/[^\p{L}\p{M}\p{N}-]+/gu, ' ').trim() || 'Participant';
    return {
      name: `${name}_${number}${folders ?? '_assignsubmission_file'}/report.html`,
      path: join(out, row.folder, 'report.html'),
    };
  });
  const sent = new Set<Row>(packed.map(({ row }) => row));
  const left = graded.filter((row) => !sent.has(row)).map(({ id }) => id);
  const notices = [
    left.length > 0 &&
      `Not in feedback.zip, since they are held, their grade was kept or their participant is not known: ${left.join(', ')}.`,
    !hasWorksheet &&
      'If this is a group assignment, pass the grading worksheet as --gradebook before you upload feedback.zip: only it says who is in each group.',
  ].filter((notice) => notice !== false);
  return { zip: files.length > 0 ? zipped(files) : undefined, notices };
}

/** Each file is compressed before the next is read, so a large class's reports are never all in memory. */
function zipped(files: { name: string; path: string }[]): Buffer {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const { name, path } of files) {
    const entry = new ZipDeflate(name);
    zip.add(entry);
    entry.push(readFileSync(path), true);
  }
  zip.end();
  return Buffer.concat(chunks);
}
