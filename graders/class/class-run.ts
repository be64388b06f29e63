// One run over a class: reads the instructor's files, gives every learner a final score, and writes the output folder.
// The marks are the instructor's scores, comments and corrected copies of work, and the ledger is the folder's record
// of earlier runs.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Course } from '../lab/course/course.ts';
import { type BatchOptions, gradeClass } from './batch.ts';
import { recordWhatWasShown, removeLastUploads, type WrittenClass, writeClassFiles } from './class-files.ts';
import type { Download } from './download/download.ts';
import type { Gradebook } from './gradebook/gradebook.ts';
import { readGradebook } from './gradebook/read.ts';
import { assembleLearners } from './learners/assemble.ts';
import type { ClassResults, ClassRubric, Learner, LearnerRow } from './learners/row.ts';
import { type ClassMarks, readClassMarks } from './marks/class-marks.ts';
import { assertDecidable, ruleOutcomes } from './marks/conditions.ts';
import { withFinalScore } from './marks/final-score.ts';
import { fullMarksOf, recordNewMarks } from './marks/history.ts';
import { doubtAboutAllZeros, withHolds } from './marks/holds.ts';
import { typedOverNotes } from './output/answers-sheet.ts';
import { LEDGER_FILE } from './output/formats.ts';
import { Ledger } from './output/ledger.ts';
import { readRoster, rosterNamesNotice } from './sheets/people.ts';

export interface ClassOptions {
  out: string;
  jobs: number;
  roster?: string;
  overrides: string[];
  gradebook?: string;
  column?: string;
  overwrite?: boolean;
  fixes?: string;
}

/** What stays the same however often the marks change. */
export interface OpenClass extends ClassOptions {
  course: Course;
  rubric: ClassRubric;
  download: Download;
  /** The lab that an output folder of the first release is for. */
  firstLab?: string;
  notices: string[];
}

/** What the caller decides about how the work is graded. */
export type Batch = Omit<BatchOptions, 'lab' | 'rubric' | 'jobs' | 'finalize'>;

export class ClassRun {
  readonly opened: OpenClass;
  readonly ledger: Ledger;
  readonly marks: ClassMarks;
  readonly learners: Learner[];
  readonly gradebook?: Gradebook;
  /** Whether there is a gradebook, and none of the work belongs to anyone in it. */
  readonly isGradebookUnmatched: boolean;
  readonly #notices: string[];

  /**
   * Reads and validates every input, and writes nothing, so that a bad one does no harm. `draft` is read in place of
   * marks.csv.
   */
  constructor(opened: OpenClass, draft?: Buffer) {
    const { out, course, rubric, download } = opened;
    const { handIns, unassigned } = download;
    this.opened = opened;
    this.ledger = new Ledger(out);
    this.ledger.useForLab(course.lab.id, opened.firstLab);
    this.marks = readClassMarks(out, opened, rubric, draft);
    const folders = handIns.filter(({ platform }) => platform === 'moodle');
    const hints = { lab: course.lab, named: opened.column, earlier: this.ledger.stored.column, folders };
    const gradebook = opened.gradebook === undefined ? undefined : readGradebook(opened.gradebook, hints);
    const roster = opened.roster === undefined ? undefined : readRoster(opened.roster);
    const { overrides, rules, fixes } = this.marks;
    const isKnownId = (id: string): boolean => this.ledger.knows(id);
    const sources = { handIns, roster, entries: gradebook?.entries, overrides, fixes, isKnownId };
    const { learners, notices } = assembleLearners(sources);
    const isLatenessKnown = Boolean(gradebook?.showsLateness) || handIns.some(({ platform }) => platform === 'canvas');
    assertDecidable([...learners.flatMap((learner) => learner.overrides), ...rules], learners, isLatenessKnown);

    this.gradebook = gradebook;
    this.learners = learners;
    this.isGradebookUnmatched = gradebook !== undefined && !learners.some(({ entry, handIn }) => entry && handIn);
    this.#notices = [
      ...opened.notices,
      this.isGradebookUnmatched &&
        `None of the work was matched to anyone in ${opened.gradebook}. Is it this assignment's?`,
      unassigned.length > 0 && `Not anyone's submission, so not graded: ${unassigned.join(', ')}.`,
      opened.roster !== undefined && rosterNamesNotice(opened.roster),
      ...this.marks.notices,
      ...notices,
    ].filter((notice) => typeof notice === 'string');
  }

  /** Grades the work and applies the marks. The ledger learns of new marks, and is not saved. */
  async score(batch: Batch): Promise<ClassResults> {
    const { ledger, learners, marks, opened } = this;
    const { course, rubric, jobs } = opened;
    const { rules } = marks;
    const doubtAboutZeros = doubtAboutAllZeros(learners);
    const points = { history: ledger.stored.fullMarks, current: fullMarksOf(rubric) };
    /** Applies the marks, notes which work each new one was given for, and withholds a score that is in doubt. */
    function finalize(graded: LearnerRow): LearnerRow {
      const record = ledger.recordOf(graded);
      const notes = [...graded.notes, ...typedOverNotes(graded, rubric)];
      const row = withFinalScore({ ...graded, notes }, rules, rubric);
      recordNewMarks([...graded.overrides, ...rules], row, record, points);
      return withHolds(row, { rubric, record, doubtAboutZeros });
    }
    const rows = await gradeClass(learners, { ...batch, lab: course.files, rubric, jobs, finalize });
    return { rubric, rows, notices: this.#notices, rules: ruleOutcomes(rules, rows) };
  }

  /** Scores the class, and writes all of the output folder. */
  async write(batch: Batch): Promise<WrittenClass> {
    const removed = removeLastUploads(this);
    return writeClassFiles(await this.score(batch), this, removed);
  }

  /** Scores the class for the marking page. The uploads may now be wrong, so they are removed, and are not written. */
  async show(batch: Batch): Promise<ClassResults> {
    removeLastUploads(this);
    const results = await this.score(batch);
    recordWhatWasShown(results, this.ledger, statSync(join(this.ledger.out, LEDGER_FILE)).ctimeMs);
    return results;
  }
}
