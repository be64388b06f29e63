// The reports, packed as Moodle's "Upload multiple feedback files in a zip" wants them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Zip, ZipDeflate } from 'fflate';
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { idOfKind } from '../identity/ids.ts';
import { hasReport, isScored, type LearnerRow } from '../learners/row.ts';

export interface FeedbackZip {
  zip?: Buffer;
  notices: string[];
}

/**
 * The suffix of the folder names in a Moodle download. Before 4.1, Moodle adds an underscore that its importer
 * requires.
 */
export type MoodleFolderSuffix = '_assignsubmission_file' | '_assignsubmission_file_';

/** Detects which suffix a Moodle download's folder names have. Returns undefined if the download is not from Moodle. */
export function moodleFolderSuffixOf(handIns: HandIn[]): MoodleFolderSuffix | undefined {
  const names = handIns.flatMap(({ platform, versions }) => (platform === 'moodle' ? versions : []));
  if (names.length === 0) return undefined;
  const hasTrailingUnderscore = names.some(({ source }) => /_assignsubmission_(file|onlinetext)_/.test(source));
  return hasTrailingUnderscore ? '_assignsubmission_file_' : '_assignsubmission_file';
}

interface FeedbackOptions {
  hasWorksheet: boolean;
  folders: MoodleFolderSuffix | undefined;
  /** The learners whose grade was entered by hand. Their report would show a different score, so it is left out. */
  kept: { has(row: LearnerRow): boolean };
}

/**
 * Matches names that look like a group's. Without a grading worksheet, only its name shows that a Moodle folder belongs
 * to a group and not to one participant.
 */
const GROUP_NAME_PATTERN = /(?<!\p{L})(team|group|groupe|gruppe|grupo|gruppo|groep|équipe|equipo)(?!\p{L})/iu;

/** The learner's Moodle participant number, if it is certain. Moodle delivers feedback by this number alone. */
function moodleParticipantId(row: LearnerRow, hasWorksheet: boolean): string | undefined {
  const isCertain = hasWorksheet ? row.entry : !row.isUnmatched && !GROUP_NAME_PATTERN.test(row.name ?? '');
  return isCertain ? idOfKind(row, 'moodle') : undefined;
}

export function feedbackZip(
  rows: LearnerRow[],
  out: string,
  { hasWorksheet, folders, kept }: FeedbackOptions,
): FeedbackZip {
  if (!hasWorksheet && !folders) return { notices: [] };
  const reported = rows.filter((row) => hasReport(row) && (row.status !== 'error' || isScored(row)));
  const byNumber = groupBy(reported, (row) => moodleParticipantId(row, hasWorksheet) ?? '');
  const packed = [...byNumber].flatMap(([number, [row, rival]]) =>
    number && row && !rival && row.heldScore === undefined && row.ambiguities.length === 0 && !kept.has(row)
      ? { number, row }
      : [],
  );
  const files = packed.map(({ number, row }) => {
    // Moodle splits the folder's name at its underscores.
    const name = (row.name ?? '').replace(/[^\p{L}\p{M}\p{N}-]+/gu, ' ').trim() || 'Participant';
    return {
      name: `${name}_${number}${folders ?? '_assignsubmission_file'}/report.html`,
      path: join(out, row.folder, 'report.html'),
    };
  });
  const sent = new Set<LearnerRow>(packed.map(({ row }) => row));
  const left = reported.filter((row) => !sent.has(row)).map(({ id }) => id);
  const notices = [
    left.length > 0 &&
      `Not in feedback.zip, since they are held, their grade was kept or their participant is not known: ${left.join(', ')}.`,
    !hasWorksheet &&
      'If this is a group assignment, pass the grading worksheet as --gradebook before you upload feedback.zip: only it says who is in each group.',
  ].filter((notice) => notice !== false);
  return { zip: files.length > 0 ? zipFiles(files) : undefined, notices };
}

/** Each file is compressed before the next is read, so a large class's reports are never all in memory. */
function zipFiles(files: { name: string; path: string }[]): Buffer {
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
