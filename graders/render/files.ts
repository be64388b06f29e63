import { jsonFile } from '../base/write.ts';
import type { Grading } from '../grading/grade.ts';
import { renderReport } from './report.ts';

/** The files of one grading, by name. The result is last, so that where it exists the others do too. */
export const gradingFiles = (grading: Grading, preface = ''): Record<string, string> => ({
  'evidence.json': `${JSON.stringify(grading.evidence)}\n`,
  'report.md': renderReport(grading, preface),
  'result.json': jsonFile(grading.result),
});
