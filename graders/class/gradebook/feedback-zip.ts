// The reports, packed as Moodle's "Upload multiple feedback files in a zip" wants them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Zip, ZipDeflate } from 'fflate';
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { idOfKind } from '../identity/ids.ts';
import { hasReport, isScored, type LearnerRow } from '../learners/row.ts';
import { GROUP_REPORT_FILE } from '../output/learner-folder.ts';
import type { Person } from '../sheets/people.ts';

/** A file of the zip, and the learners whom it reaches. */
interface FeedbackFile {
  name: string;
  path: string;
  rows: LearnerRow[];
}

export interface FeedbackZip {
  zip?: Buffer;
  notices: string[];
}

interface FeedbackOptions {
  /** The people in Moodle's grading worksheet, if it was given. */
  participants: Person[] | undefined;
  /** All that the download holds. */
  handIns: HandIn[];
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

function filesForParticipants(
  rows: LearnerRow[],
  out: string,
  { participants, handIns }: FeedbackOptions,
): FeedbackFile[] {
  // Before 4.1, Moodle's folders end with an underscore, which its importer then requires.
  const versions = handIns.flatMap(({ platform, versions }) => (platform === 'moodle' ? versions : []));
  const ending = versions.some(({ source }) => /_assignsubmission_(file|onlinetext)_/.test(source)) ? '_' : '';
  const byNumber = groupBy(rows, (row) => moodleParticipantId(row, participants !== undefined) ?? '');
  return [...byNumber].flatMap(([number, [row, rival]]) => {
    if (!number || !row || rival) return [];
    // Moodle splits the folder's name at its underscores.
    const name = (row.name ?? '').replace(/[^\p{L}\p{M}\p{N}-]+/gu, ' ').trim() || 'Participant';
    const folder = `${name}_${number}_assignsubmission_file${ending}`;
    return { name: `${folder}/report.html`, path: join(out, row.folder, 'report.html'), rows: [row] };
  });
}

/**
 * In a group assignment, newer versions of Moodle look a folder's number up among the groups, and older ones among the
 * participants. So a group's report goes under the download's own folder name, and only if neither reaches an outsider.
 */
function filesForGroups(rows: LearnerRow[], out: string, { participants }: FeedbackOptions): FeedbackFile[] {
  return [...groupBy(rows, ({ moodleGroup }) => moodleGroup?.folder)].flatMap(([folder, members]) => {
    const graded = members.filter(({ isExcused }) => !isExcused);
    const [first] = graded;
    if (!first || graded.some(({ work }) => work !== first.work)) return [];
    const number = first.moodleGroup?.number ?? '';
    const owner = participants?.find((person) => idOfKind(person, 'moodle') === number);
    const isSafe = participants && /^\d+$/.test(number) && (!owner || members.some(({ entry }) => entry === owner));
    const path = join(out, first.folder, GROUP_REPORT_FILE);
    return isSafe && existsSync(path) ? { name: `${folder}/report.html`, path, rows: members } : [];
  });
}

export function feedbackZip(rows: LearnerRow[], out: string, options: FeedbackOptions): FeedbackZip {
  const { participants, handIns, kept } = options;
  if (!participants && !handIns.some(({ platform }) => platform === 'moodle')) return { notices: [] };
  const reported = rows.filter((row) => hasReport(row) && (row.status !== 'error' || isScored(row)));
  const isGroupAssignment = rows.some(({ moodleGroup }) => moodleGroup);
  const files = (
    isGroupAssignment ? filesForGroups(rows, out, options) : filesForParticipants(reported, out, options)
  ).filter((file) => file.rows.every((row) => reported.includes(row) && !row.holds && !kept.has(row)));
  const sent = new Set(files.flatMap((file) => file.rows));
  const leftOut = reported.filter((row) => !sent.has(row)).map(({ id }) => id);
  const whyUndeliverable = isGroupAssignment
    ? "their group's scores differ, or Moodle could deliver it outside their group"
    : 'their participant is not known';
  const notices = [
    leftOut.length > 0 &&
      `Not in feedback.zip, since they are held, their grade was kept, or ${whyUndeliverable}: ${leftOut.join(', ')}.`,
    !participants &&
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
