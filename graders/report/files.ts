// Makes the four files that a grading writes: its evidence, its result and both reports.
import { jsonFile } from '../base/write.ts';
import type { Grading } from '../grade/grade.ts';
import { maskedJson } from '../submission/secrets.ts';
import { renderReportPage } from './html/report-page.tsx';
import { maskedSource } from './masked-source.ts';
import { renderReport } from './report.ts';

export type JsonFiles = Record<'evidence.json' | 'result.json', string | Buffer>;

/** `result.json` is listed last and so written last. If it exists, the other files are complete. */
export const jsonFilesOf = ({ result, evidence, submission }: Grading): JsonFiles => ({
  'evidence.json': Buffer.from(`${maskedJson(evidence, submission.secrets)}\n`),
  'result.json': jsonFile(result),
});

/** The files of one grading, by name. */
export function gradingFiles(grading: Grading, preface = ''): JsonFiles & Record<'report.md' | 'report.html', string> {
  const { 'evidence.json': evidence, 'result.json': result } = jsonFilesOf(grading);
  return {
    'evidence.json': evidence,
    'report.md': renderReport(grading.result, preface),
    'report.html': renderReportPage(grading.result, maskedSource(grading.submission)),
    'result.json': result,
  };
}
